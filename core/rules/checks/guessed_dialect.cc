#include "core/rules/opencv.h"
#include "core/rules/rule_kit.h"

namespace graphdef::rules::guessed_dialect {
namespace {

void CheckGraph(const Graph& graph, RuleContext& context) {
  const Options& options = context.options();
  const std::vector<const Node*>& nodes = graph.scope.nodes;
  if (options.dialect || options.weights != nullptr || nodes.empty()) return;
  const auto sign =
      std::ranges::find_if(nodes, [](const Node* node) { return IsOpenCvOnly(*node->type); });
  const Node& node = sign != nodes.end() ? **sign : *nodes.front();
  std::string reason = "most nodes lack attr \"T\"";
  if (sign != nodes.end()) {
    reason = node.type->FindWritten("loc_pred_transposed") != nullptr
                 ? "only OpenCV has attr \"loc_pred_transposed\""
                 : "only OpenCV has the op " + Quoted(node.op());
  }
  context.Report(node, context.SpanOf(node),
                 fmt::format("this graph is checked for OpenCV and not for TensorFlow, because {}; "
                             "say which with --dialect opencv or --dialect tensorflow",
                             reason));
}

}  // namespace

extern const Rule kRule{
    .code = "guessed-dialect",
    .severity = Severity::kInfo,
    .summary = "The graph was taken for OpenCV's from its content.",
    .remedy = {.help = "set `dialect` in graphdef-ls.toml, or pass --dialect"},
    .explanation =
        "Most of TensorFlow's rules do not apply to a graph for OpenCV, so a wrong guess hides "
        "errors. Any of `--dialect`, `--weights` and `--target`, or their settings, ends the "
        "guessing.",
    .example = R"(node { name: "image" op: "Placeholder" }
node { name: "flat" op: "Flatten" input: "image" }
)",
    .for_tensorflow = false,
    .for_opencv = true,
    .check_graph = CheckGraph,
};

}  // namespace graphdef::rules::guessed_dialect
