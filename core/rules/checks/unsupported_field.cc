#include "core/opencv/layer.h"
#include "core/rules/rule_kit.h"

namespace graphdef::rules::unsupported_field {
namespace {

using opencv::IsOneOf;

bool IsKnownField(const MessageInfo* message, std::string_view name) {
  const auto is = [&](std::string_view type) {
    return message != nullptr && message->name == type;
  };
  if (is("NodeDef")) return IsOneOf(name, {"name", "op", "input", "device", "attr"});
  if (is("GraphDef")) return IsOneOf(name, {"node", "versions", "version", "library"});
  if (is("FunctionDefLibrary")) return IsOneOf(name, {"function", "gradient"});
  if (is("FunctionDef")) return name == "signature";
  if (is("ListValue")) return name != "func";
  return !is("TensorProto") || !IsOneOf(name, {"resource_handle_val", "variant_val", "uint32_val",
                                               "uint64_val", "float8_val"});
}

void ReportField(Finding& finding, RuleContext& context) {
  finding.AsSharedCause();
  if (context.options().opencv_targets.empty()) finding.As(Severity::kWarning);
}

std::string FieldMessage(std::string_view name) {
  return fmt::format("OpenCV's schema has no field {}, so many builds cannot parse the file",
                     Quoted(name));
}

void CheckFields(const Node& node, Field parent, RuleContext& context) {
  for (const Field field : parent.children()) {
    if (field.info() == nullptr) continue;
    if (!IsKnownField(parent.message(), field.name())) {
      ReportField(context.Report(node, field.name_span(), FieldMessage(field.name()))
                      .WithFix({"Remove the field", {RemoveField(context.document(), field)}}),
                  context);
    } else if (field.kind() == ValueKind::kMessage) {
      CheckFields(node, field, context);
    } else if (field.kind() == ValueKind::kScalar && field.value_text().starts_with("DT_") &&
               WithoutRef(static_cast<DataType>(field.Int())) > DataType::kHalf) {
      context.Report(node, field.value_span(),
                     fmt::format("OpenCV's schema has no {}, so it cannot parse the file; remove "
                                 "the attr",
                                 field.value_text()));
    }
  }
}

// The binary format skips what it does not know.
void CheckNode(const Node& node, const NodeType& /*type*/, RuleContext& context) {
  if (context.options().binary == nullptr && node.scope->function == nullptr)
    CheckFields(node, context.Syntax(node).field(), context);
}

// One finding for each function and each graph is enough to have the whole part removed.
void CheckContainer(const Container& container, RuleContext& context) {
  if (context.options().binary != nullptr) return;
  std::vector<const Block*> blocks;
  std::ranges::copy(context.model().FieldsOf(container), std::back_inserter(blocks));
  if (container.role() == MessageRole::kFunction) {
    const Scope& body = *context.model().ScopeOf(container);
    if (!body.nodes.empty()) blocks.insert(blocks.begin(), body.nodes.front()->block);
  }
  for (const Block* block : blocks) {
    if (block->field() == nullptr || IsKnownField(container.message, block->field()->name))
      continue;
    const Tree tree = context.document().Parse(*block);
    return ReportField(context.Report(tree.field().name_span(), FieldMessage(block->field()->name)),
                       context);
  }
}

}  // namespace

extern const Rule kRule{
    .code = "unsupported-field",
    .summary =
        "A text graph has a field or a dtype that is newer than OpenCV's copy of the schema.",
    .remedy = {.help = "remove it; OpenCV has no use for it"},
    .explanation =
        "OpenCV then fails with \"Failed to parse GraphDef file\", even if it has no use for the "
        "value. A build with its bundled protobuf skips unknown fields, but those of Linux "
        "distributions and conda-forge do not, so a field is an error only if a target is set. A "
        "dtype is always an error.",
    .example = R"(node { name: "image" op: "Placeholder" experimental_debug_info {} }
)",
    .for_tensorflow = false,
    .for_opencv = true,
    .check_node = CheckNode,
    .check_container = CheckContainer,
};

}  // namespace graphdef::rules::unsupported_field
