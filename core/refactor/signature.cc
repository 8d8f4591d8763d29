#include "core/refactor/signature.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/graph/calls.h"
#include "core/graph/edges.h"
#include "core/refactor/refactoring.h"
#include "core/refactor/rename.h"
#include "core/text/quote.h"

namespace graphdef::refactor {
namespace {

ScopedName NameOf(const Function& function) {
  return {NameKind::kFunction, &function.scope.graph->scope, std::string(function.name())};
}

bool IsPlainCall(const Node& node, Field name) {
  if (name.name() == "op") return true;
  const Field attr = name.parent().parent().parent();
  return IsPartitionedCall(node.op()) && attr.Child("key").String() == "f";
}

std::set<size_t> PositionsIn(const Function& function, const Node& node, size_t index,
                             const Ports& (Instantiation::*side)() const) {
  const std::vector<Call> calls = CallsOf(node);
  const auto call = std::ranges::find_if(calls, IsDirect);
  const Instantiation bound(function, call != calls.end() ? call->bindings : std::vector<Attr>());
  const Ports& ports = (bound.*side)();
  if (!ports.known || ports.args[index].count > kMaxExpandedInputs) {
    throw Refusal(fmt::format("{} does not give each list argument a length of at most {}",
                              DescribeBlock(*function.scope.model, *node.block),
                              kMaxExpandedInputs));
  }
  std::set<size_t> positions;
  for (int64_t i = 0; i < ports.args[index].count; ++i)
    positions.insert(ports.args[index].begin + i);
  return positions;
}

}  // namespace

void RequireEditableSignature(const Function& function) {
  RequireSoundSyntax(function.scope.model->document());
  RequireRenamable(NameOf(function));
}

size_t ArgumentIndex(std::span<const ArgDef> arguments, std::string_view name_or_index,
                     std::string_view noun) {
  const auto named = std::ranges::find(arguments, name_or_index, &ArgDef::name);
  if (named != arguments.end()) return named - arguments.begin();
  std::vector<std::string> names;
  for (size_t index = 0; index < arguments.size(); ++index) {
    if (std::to_string(index) == name_or_index) return index;
    names.push_back(Quoted(arguments[index].name));
  }
  throw InputError(fmt::format("the function has no {} {}; it has {}", noun, Quoted(name_or_index),
                               names.empty() ? "none" : Joined(names)));
}

std::vector<const Node*> PlainCallsOf(const Function& function) {
  const Model& model = *function.scope.model;
  const ScopedName name = NameOf(function);
  std::vector<const Node*> calls;
  for (const Block* block : BlocksThatMayName(name)) {
    const Node* node = model.NodeOf(*block);
    ForEachSite(model, *block, [&](const NameSite& site) {
      if (!name.Matches(site) || site.role == NameSite::kDefinition) return;
      if (site.role == NameSite::kLabel && block->field()->name != "gradient") return;
      if (node == nullptr || !IsPlainCall(*node, site.field)) {
        throw Refusal(fmt::format(
            "{}{} relies on the signature of {}", DescribeBlock(model, *block),
            node != nullptr ? " (" + Printable(node->op()) + ")" : "", Quoted(name.text)));
      }
      calls.push_back(node);
    });
  }
  return calls;
}

std::set<size_t> InputPositions(const Function& function, const Node& call, size_t index) {
  return PositionsIn(function, call, index, &Instantiation::arguments);
}

std::set<size_t> OutputPositions(const Function& function, const Node& call, size_t index) {
  return PositionsIn(function, call, index, &Instantiation::results);
}

void RemoveFromList(Field attr, std::string_view field, const std::set<size_t>& indices,
                    EditSet& edits) {
  size_t index = 0;
  for (const Field value : attr.Child("value").Child("list").children(field)) {
    if (indices.contains(index++)) edits.Remove(value);
  }
}

}  // namespace graphdef::refactor
