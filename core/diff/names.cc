#include "core/diff/names.h"

#include <re2/re2.h>

#include "core/diff/hashing.h"
#include "core/graph/node_syntax.h"
#include "core/graph/scope.h"

namespace graphdef::diff {
namespace {

std::string_view StemOfComponent(std::string_view component) {
  while (true) {
    size_t end = component.size();
    while (end > 0 && component[end - 1] >= '0' && component[end - 1] <= '9') --end;
    if (end == component.size() || end < 2 || component[end - 1] != '_') return component;
    component = component.substr(0, end - 1);
  }
}

std::string_view LastComponent(std::string_view name) { return name.substr(name.rfind('/') + 1); }

}  // namespace

uint64_t HashOfStem(std::string_view name) {
  uint64_t hash = 0;
  while (true) {
    const size_t slash = name.find('/');
    hash = HashText(StemOfComponent(name.substr(0, slash)), hash);
    if (slash == std::string_view::npos) return hash;
    name.remove_prefix(slash + 1);
  }
}

std::string WithoutUuids(std::string_view text) {
  static const RE2 uuid("_[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", RE2::Latin1);
  std::string result(text);
  RE2::GlobalReplace(&result, uuid, "");
  return result;
}

std::string_view NameScopeOf(std::string_view name) {
  const size_t slash = name.rfind('/');
  return name.substr(0, slash == std::string_view::npos ? 0 : slash);
}

std::optional<RenamedPrefix> RenamedPrefixOf(std::string_view before, std::string_view after) {
  while (!before.empty() && !after.empty() &&
         StemOfComponent(LastComponent(before)) == StemOfComponent(LastComponent(after))) {
    before = NameScopeOf(before);
    after = NameScopeOf(after);
  }
  if (before.empty() && after.empty()) return std::nullopt;
  return RenamedPrefix{before, after};
}

NodeName NameOf(const Node& node) {
  const Function* function = node.scope->function;
  return {std::string(function != nullptr ? function->name() : ""), std::string(node.name())};
}

Place PlaceOf(const Node& node, std::string_view attr) {
  const NodeSyntax syntax(node);
  return {attr.empty() ? syntax.anchor() : syntax.AttrKeySpan(attr), NameOf(node), {NameOf(node)}};
}

}  // namespace graphdef::diff
