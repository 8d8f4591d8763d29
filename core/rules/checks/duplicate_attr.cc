#include <map>

#include "core/rules/rule_kit.h"
#include "core/syntax/field_checks.h"

namespace graphdef::rules {
namespace {

Span KeySpan(Field entry) {
  return entry.Child("key") ? entry.Child("key").value_span() : entry.name_span();
}

void CheckNode(const Node& node, const NodeType& /*type*/, RuleContext& context) {
  if (!node.has_duplicate_attrs) return;
  std::map<std::string, Field> latest;
  for (const Field entry : context.Syntax(node).field().children("attr")) {
    const auto [it, is_new] = latest.try_emplace(MapKey(entry), entry);
    if (is_new) continue;
    context.Report(node, KeySpan(it->second), IgnoredEntryMessage("attr", it->first))
        .WithNote(KeySpan(entry), "this entry replaces it")
        .WithFix({"Remove the ignored entry", {RemoveField(context.document(), it->second)}, true});
    it->second = entry;
  }
}

}  // namespace

extern const Rule kDuplicateAttr{
    .code = "duplicate-attr",
    .severity = Severity::kWarning,
    .summary = "An attr is given twice.",
    .explanation = "The last entry silently replaces the others, so only the last is checked.",
    .example = R"(node {
  name: "a"
  op: "Placeholder"
  attr { key: "dtype" value { type: DT_INT32 } }
  attr { key: "dtype" value { type: DT_FLOAT } }
}
)",
    .for_opencv = true,
    .check_node = CheckNode,
};

}  // namespace graphdef::rules
