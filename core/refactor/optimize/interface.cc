#include "core/refactor/optimize/interface.h"

#include <algorithm>

#include "core/graph/name_syntax.h"
#include "core/graph/outputs.h"
#include "core/names/lookup.h"
#include "core/refactor/initializers.h"

namespace graphdef::refactor::passes {

namespace {

void KeepTensor(const Node& node, std::string_view tensor, bool is_fed, PassContext& context) {
  MutableNode& kept = context.scope().Of(node);
  kept.Pin();
  // The passes promise only the first output of a node that they change.
  if (is_fed || ParseInput(tensor, /*in_function=*/false).index > 0) context.Protect(kept);
}

}  // namespace

void ProtectEndpoints(PassContext& context) {
  const Graph& graph = context.editor().graph();
  for (const Endpoint& endpoint : EndpointsAround(graph)) {
    const Node* node = FindEndpointNode(graph.scope, endpoint.text);
    if (node == nullptr || endpoint.owner == "cond_context" || endpoint.owner == "while_context")
      continue;
    // The loader feeds the names of the checkpoint and of the assets.
    const bool is_fed =
        endpoint.place == Endpoint::kSignatureInput || endpoint.place == Endpoint::kAsset ||
        endpoint.key == "filename_tensor_name" || endpoint.owner == "asset_filepaths" ||
        endpoint.owner == "saved_model_assets";
    KeepTensor(*node, endpoint.text, is_fed, context);
  }
}

void KeepInterface(const std::vector<std::string>& inputs, const std::vector<std::string>& outputs,
                   PassContext& context) {
  const Graph& graph = context.editor().graph();
  MutableScope& top = context.scope();
  ProtectEndpoints(context);
  for (const std::string& input : inputs)
    KeepTensor(NodeNamed(graph.scope, input), input, true, context);
  Cut needed(graph.scope, {});
  for (const std::string& output : outputs) {
    needed.Keep(output);
    KeepTensor(NodeNamed(graph.scope, output), output, false, context);
  }
  const bool has_outputs =
      !outputs.empty() || std::ranges::any_of(EndpointsAround(graph), IsCallerOutput);
  if (!has_outputs) context.KeepSinks();
  // No output depends on what initializes or saves a variable or a table, but it may need that.
  KeepInitializers(needed);
  const bool has_state = std::ranges::any_of(graph.scope.nodes, [&](const Node* node) {
    return needed.kept().Has(*node) && node->type->inputs.has_handles;
  });
  const NodeSet init_and_saver = InitAndSaverNodes(graph.scope, EndpointsAround(graph));
  for (const Node* node : graph.scope.nodes) {
    const bool is_input = IsInputOp(node->op()) && (outputs.empty() || needed.kept().Has(*node));
    const bool sets_up = init_and_saver[node->position] && (has_state || outputs.empty());
    if (is_input || sets_up) context.Keep(top.Of(*node));
    // A saver's file name is a Const that each call feeds.
    if (sets_up && (node->op().starts_with("Save") || node->op().starts_with("Restore")) &&
        node->input_count > 0 && node->inputs()[0].target() != nullptr) {
      context.Protect(top.Of(*node->inputs()[0].target()));
    }
  }
}

}  // namespace graphdef::refactor::passes
