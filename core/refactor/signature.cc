#include "core/refactor/signature.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/graph/calls.h"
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

}  // namespace

void RequirePlainSignature(const Function& function) {
  RequireSoundSyntax(function.scope.model->document());
  RequireRenamable(NameOf(function));
  for (const auto arguments : {function.signature.inputs, function.signature.outputs}) {
    for (const ArgDef& argument : arguments) {
      if (!argument.is_list()) continue;
      throw Refusal(fmt::format("the argument {} is a list, whose length depends on the caller",
                                Quoted(argument.name)));
    }
  }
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

void RemoveFromList(Field attr, std::string_view field, const std::set<size_t>& indices,
                    EditSet& edits) {
  size_t index = 0;
  for (const Field value : attr.Child("value").Child("list").children(field)) {
    if (indices.contains(index++)) edits.Remove(value);
  }
}

}  // namespace graphdef::refactor
