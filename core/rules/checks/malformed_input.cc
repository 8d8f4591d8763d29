#include "core/rules/rule_kit.h"

namespace graphdef::rules::malformed_input {
namespace {

void CheckNode(const Node& node, const NodeType& /*type*/, RuleContext& context) {
  const Scope& scope = *node.scope;
  for (const Reference& input : node.inputs()) {
    const bool may_be_bare_node =
        scope.function != nullptr && input.is_data() && input.output_id == 0;
    if (!input.malformed && !may_be_bare_node) continue;
    const Source source = Resolve(input, context.instantiation);
    if (source.status != Source::kMalformed) continue;
    const std::string written = context.Syntax(node).Of(input).String();
    // If a node really has this invalid name, invalid-name reports the node. Do not also report the
    // inputs that refer to it.
    if (!written.empty() && input.malformed && scope.FindNode(written) != nullptr) continue;
    // TensorFlow accepts "^x:0" for a function argument x, because "x:0" also names that argument.
    if (input.symbol->argument >= 0 && written == fmt::format("^{}:0", input.symbol->name()))
      continue;
    const InputSpelling spelling = SpellingOf(input);
    Finding& finding =
        context.Report(input, fmt::format("{} is not a valid input: {}", Quoted(written),
                                          WhyUnresolved(source, spelling, scope)));
    if (const std::string likely = LikelySpelling(source, spelling, scope); !likely.empty()) {
      finding.message += DidYouMean(likely);
      finding.WithFix(ChangeTo(finding.span, likely));
    }
  }
}

}  // namespace

extern const Rule kRule{
    .code = "malformed-input",
    .summary = "An input string does not have a valid form.",
    .remedy = {.help = "write `node`, `node:1` or `^node`; in a function body, `argument` or "
                       "`node:output_name:0`"},
    .explanation =
        "In a graph an input is `node`, `node:1` or `^node`. In a function body it is "
        "`argument`, `argument:1`, `node:output_name`, `node:output_name:1` or `^node`.",
    .example =
        R"(node { name: "a" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
node { name: "b" op: "NoOp" input: "^a:0" }
)",
    .check_node = CheckNode,
};

}  // namespace graphdef::rules::malformed_input
