#include "core/graph/fetches.h"
#include "core/rules/rule_kit.h"

namespace graphdef::rules::placeholder_in_function {
namespace {

void CheckScope(const Scope& scope, RuleContext& context) {
  if (scope.function == nullptr) return;
  NodeSet runs;
  for (const Node* node : scope.nodes) {
    if (node->damaged || (node->op() != "Placeholder" && node->op() != "PlaceholderV2")) continue;
    if (runs.empty()) runs = NodesThatRun(*scope.function, context.interrupt());
    if (!runs[node->position]) continue;
    context.Report(*node, context.SpanOf(*node),
                   fmt::format("the function needs the Placeholder {}, but nothing can feed a node "
                               "inside a function; make it an input_arg",
                               Quoted(node->name())));
  }
}

}  // namespace

extern const Rule kRule{
    .code = "placeholder-in-function",
    .severity = Severity::kWarning,
    .summary = "A function's result depends on a Placeholder in its body.",
    .remedy = {.help =
                   "make the Placeholder an `input_arg` of the function, and pass it at each call"},
    .explanation =
        "A session feeds only the nodes of the top-level graph. The model loads, and the call "
        "fails with \"You must feed a value for placeholder tensor\". A Placeholder that no `ret` "
        "or `control_ret` depends on is pruned, and is not reported.",
    .example = R"(signature { name: "F" output_arg { name: "y" type: DT_FLOAT } }
node_def { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
ret { key: "y" value: "x:output:0" }
)",
    .check_scope = CheckScope,
};

}  // namespace graphdef::rules::placeholder_in_function
