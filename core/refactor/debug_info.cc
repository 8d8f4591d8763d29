#include "core/refactor/debug_info.h"

#include <fmt/core.h>

#include <vector>

#include "core/text/quote.h"

namespace graphdef::refactor {
namespace {

constexpr std::string_view kField = "experimental_debug_info";
constexpr std::string_view kNodeNames = "original_node_names";
constexpr std::string_view kFunctionNames = "original_func_names";

std::string MergedFields(Field info, std::string_view list, std::set<std::string> added) {
  std::vector<std::string> names;
  for (const Field name : info.children(list)) names.push_back(name.String());
  if (!added.empty()) {
    added.insert(names.begin(), names.end());
    names.assign(added.begin(), added.end());
  }
  std::string fields;
  for (const std::string& name : names) fields += fmt::format(" {}: {}", list, StringLiteral(name));
  return fields;
}

// Returns the node's last field that rewiring never removes, so not an input or `_class`.
Field LastStableField(const NodeSyntax& node) {
  Field last = node.name();
  for (const Field field : node.field().children()) {
    if (field.record().in_list || field.kind() == ValueKind::kMissing) continue;
    if (field.name() != "input" && field.Child("key").String() != "_class") last = field;
  }
  return last;
}

}  // namespace

DebugInfo DebugInfo::Of(const NodeSyntax& node) {
  const Field field = node.field().Child(kField);
  DebugInfo info;
  for (const Field name : field.children(kNodeNames)) info.node_names.insert(name.String());
  for (const Field name : field.children(kFunctionNames)) info.function_names.insert(name.String());
  return info;
}

void DebugInfo::MergeInto(const NodeSyntax& node, EditSet& edits) const {
  if (node_names.empty() && function_names.empty()) return;
  const Field info = node.field().Child(kField);
  const std::string fields = (MergedFields(info, kNodeNames, node_names) +
                              MergedFields(info, kFunctionNames, function_names))
                                 .substr(1);
  if (info) {
    edits.SetContents(info, fields);
  } else {
    edits.InsertFieldsAfter(LastStableField(node), fmt::format("{} {{ {} }}", kField, fields));
  }
}

}  // namespace graphdef::refactor
