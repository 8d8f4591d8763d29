#include "core/graph/edges.h"

#include <algorithm>

namespace graphdef {
namespace {

// Narrows `source` to the argument `arg`, or to one tensor of `arg` if `index` is not negative.
Source Select(Source source, const ArgRange& arg, int32_t index) {
  const int64_t count = arg.def->is_list() ? arg.count : 1;
  if (!source.ports->known) {
    source.status =
        !arg.def->is_list() && index > 0 ? Source::kIndexOutOfRange : Source::kUnknowable;
  } else {
    source.status = index >= count ? Source::kIndexOutOfRange : Source::kFound;
  }
  source.first = arg.begin + std::max(index, 0);
  source.count = index < 0 ? count : 1;
  return source;
}

Source Resolve(const Scope& scope, const Symbol& symbol, std::string_view output, int32_t index,
               const Instantiation* instantiation) {
  const Function* function = scope.function;
  if (symbol.argument >= 0) {
    const Ports& ports =
        instantiation != nullptr ? instantiation->arguments() : function->arguments;
    // If a node has the argument's name, or the signature has an error, that is already reported.
    // Do not report errors on the uses as well.
    if (symbol.node != nullptr || function->signature_damaged) return {Source::kUnknowable};
    if (!output.empty()) return {Source::kUnknownOutput, nullptr, &ports};
    return Select({.ports = &ports}, ports.args[symbol.argument], index);
  }
  const Node* node = symbol.node;
  if (node == nullptr) {
    const bool may_be_argument =
        function != nullptr && function->signature_damaged && output.empty();
    return {may_be_argument ? Source::kUnknowable : Source::kUnknownName};
  }
  const NodeType& type = TypeOf(*node, instantiation);
  Source source{Source::kUnknowable, node, &type.outputs};
  if (function != nullptr && output.empty()) {
    source.status = Source::kMalformed;
    return source;
  }
  if (node->damaged || type.op == nullptr ||
      (!scope.duplicates.empty() && scope.duplicates.contains(&symbol))) {
    source.first = function == nullptr ? std::max(index, 0) : 0;
    return source;
  }
  if (function == nullptr) {
    source.first = std::max(index, 0);
    if (type.outputs.known)
      source.status =
          source.first < type.outputs.size() ? Source::kFound : Source::kIndexOutOfRange;
    return source;
  }
  if (const ArgRange* arg = type.outputs.Find(output)) return Select(source, *arg, index);
  source.status = Source::kUnknownOutput;
  return source;
}

bool IsTooLongToExpand(const Source& source, int64_t earlier_inputs) {
  return source.count > 1 && source.count + earlier_inputs > kMaxExpandedInputs;
}

}  // namespace

Source Resolve(const Reference& input, const Instantiation* instantiation) {
  if (input.malformed) return {Source::kMalformed, input.symbol->node};
  return Resolve(*input.user->scope, *input.symbol, input.output_id != 0 ? input.output_name() : "",
                 input.index, instantiation);
}

Source Resolve(const Scope& scope, const InputSpelling& input, const Instantiation* instantiation) {
  const Symbol* symbol = scope.FindSymbol(input.name);
  if (input.malformed) return {Source::kMalformed, symbol != nullptr ? symbol->node : nullptr};
  return Resolve(scope, symbol != nullptr ? *symbol : Symbol(), input.output, input.index,
                 instantiation);
}

bool ExpandDataInputs(const Node& node, std::vector<DataInput>& inputs,
                      const Instantiation* instantiation) {
  inputs.clear();
  for (const Reference& input : node.inputs()) {
    if (!input.is_data()) continue;
    const Source source = Resolve(input, instantiation);
    if (source.found()) {
      if (IsTooLongToExpand(source, std::ssize(inputs))) return false;
      for (int64_t i = 0; i < source.count; ++i)
        inputs.push_back({&input, source.node, source.first + i, source.TypeAt(i)});
    } else if (node.scope->function == nullptr || input.index >= 0) {
      inputs.push_back({&input});
    } else {
      return false;
    }
  }
  return true;
}

const Reference* FirstUnexpandedList(const Scope& scope, const Instantiation* instantiation) {
  if (scope.function == nullptr) return nullptr;
  for (const Node* node : scope.nodes) {
    if (node->damaged || TypeOf(*node, instantiation).inputs.size() <= kMaxExpandedInputs) continue;
    int64_t count = 0;
    for (const Reference& input : node->inputs()) {
      if (!input.is_data()) continue;
      const Source source = Resolve(input, instantiation);
      if (source.found() && IsTooLongToExpand(source, count)) return &input;
      count += source.found() ? source.count : 1;
    }
  }
  return nullptr;
}

std::vector<const Reference*> UsesOf(const Symbol& symbol) {
  std::vector<const Reference*> uses;
  for (const Reference* use = symbol.first_use; use != nullptr; use = use->next_use)
    uses.push_back(use);
  std::reverse(uses.begin(), uses.end());
  const auto is_earlier = [](const Reference* a, const Reference* b) {
    return a->user != b->user ? a->user->position < b->user->position : a < b;
  };
  if (!std::is_sorted(uses.begin(), uses.end(), is_earlier))
    std::sort(uses.begin(), uses.end(), is_earlier);
  return uses;
}

}  // namespace graphdef
