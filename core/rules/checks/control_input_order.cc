#include "core/rules/rule_kit.h"

namespace graphdef::rules::control_input_order {
namespace {

// Returns a fix that moves control inputs after data inputs. It exchanges only the string literals,
// so the formatting is preserved.
Fix MoveControlsLast(const Node& node, const NodeSyntax& syntax) {
  Fix fix{.title = "Move the control inputs last", .safe = true};
  const Reference* slot = node.references;
  for (const bool controls : {false, true}) {
    for (const Reference& input : node.inputs()) {
      if (input.is_control() != controls) continue;
      if (slot != &input)
        fix.edits.push_back(
            {syntax.Of(*slot).value_span(), std::string(syntax.Of(input).value_text())});
      ++slot;
    }
  }
  return fix;
}

void CheckNode(const Node& node, const NodeType& /*type*/, RuleContext& context) {
  const Reference* control = nullptr;
  for (const Reference& input : node.inputs()) {
    if (input.is_control() && context.is_opencv()) {
      // OpenCV's own scripts leave control inputs that name no node after a layer's weights. Those
      // are harmless, so they are only an info.
      context.Report(input, "OpenCV reads a control input as one more data input; remove it")
          .As(input.symbol->is_defined() ? Severity::kWarning : Severity::kInfo)
          .WithFix({"Remove the control input",
                    {RemoveField(context.document(), context.Syntax(node).Of(input))}});
    } else if (input.is_control()) {
      if (control == nullptr) control = &input;
    } else if (control != nullptr) {
      context
          .Report(input, fmt::format(
                             "data input {} follows a control input; control inputs must come last",
                             Quoted(ToString(SpellingOf(input)))))
          .WithNote(context.SpanOf(*control), "the first control input")
          .WithFix(MoveControlsLast(node, context.Syntax(node)));
      return;
    }
  }
}

}  // namespace

extern const Rule kRule{
    .code = "control-input-order",
    .summary = "A data input follows a control input.",
    .explanation =
        "Control inputs (`^node`) must come after all data inputs. OpenCV does not support control "
        "inputs and reads them as data inputs, so in an OpenCV graph every control input is "
        "reported.",
    .example =
        R"(node { name: "a" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
node { name: "b" op: "Neg" input: "^a" input: "a" attr { key: "T" value { type: DT_FLOAT } } }
)",
    .for_opencv = true,
    .check_node = CheckNode,
};

}  // namespace graphdef::rules::control_input_order
