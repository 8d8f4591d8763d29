#include "core/rules/opencv.h"
#include "core/rules/rule_kit.h"

namespace graphdef::rules::output_index {
namespace {

void CheckNode(const Node& node, const NodeType& /*type*/, RuleContext& context) {
  for (const Reference& input : node.inputs()) {
    // A control input is checked only if it names an output, as "^node:out:0" in a function body
    // does.
    if (!input.is_data() && input.output_id == 0) continue;
    const Source source = Resolve(input, context.instantiation);
    if (source.status != Source::kUnknownOutput && source.status != Source::kIndexOutOfRange)
      continue;
    const InputSpelling spelling = SpellingOf(input);
    Finding& finding = context.Report(input, WhyUnresolved(source, spelling, *node.scope));
    if (source.node != nullptr)
      finding.WithNote(context.SpanOf(*source.node), Quoted(spelling.name) + " is defined here");
    if (const std::string likely = LikelySpelling(source, spelling, *node.scope); !likely.empty()) {
      finding.WithFix(ChangeTo(finding.span, likely));
    }
  }
}

}  // namespace

extern const Rule kRule{
    .code = "output-index",
    .summary = "An input names an output that its node does not have.",
    .remedy = {.help = "`graphdef-ls inspect node` lists a node's outputs; to only wait for a "
                       "node, write `^node`"},
    .explanation =
        "Outputs are counted from 0. In a function body the output is named, and the index "
        "counts within it. A node without outputs, such as a NoOp, can only be a control "
        "input.",
    .example =
        R"(node { name: "a" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
node { name: "b" op: "Neg" input: "a:1" attr { key: "T" value { type: DT_FLOAT } } }
)",
    .check_node = CheckNode,
    .check_opencv_net = ReportOpenCvFaults,
};

}  // namespace graphdef::rules::output_index
