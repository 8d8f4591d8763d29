#include "core/features/hover/cost_rows.h"

#include <algorithm>

#include "core/cost/scopes.h"
#include "core/support/input_error.h"

namespace graphdef {
namespace {

constexpr int64_t kMaxNodesToCount = 20'000;  // in the top-level graph
constexpr int64_t kMaxStepsToCount = 100'000;

}  // namespace

void AddCostRows(const Analysis& analysis, const Node& node, Card& card) {
  const Graph& graph = *node.scope->graph;
  if (analysis.dialect() == Dialect::kOpenCv || std::ssize(graph.scope.nodes) > kMaxNodesToCount)
    return;
  cost::Cost cost;
  try {
    cost = cost::CostOf(graph, {.signature = analysis.options().signature,
                                .fetches = analysis.options().fetches,
                                .max_steps = kMaxStepsToCount});
  } catch (const InputError&) {
    return;  // `unknown-signature` reports it.
  }
  if (cost.reached_limit) return;

  cost::Amount own = cost.ShareOf(node);
  for (const cost::Weight& weight : cost.weights) {
    if (weight.node != &node) continue;
    own += {.parameters = std::max<int64_t>(weight.shape.count(), 0),
            .partial_parameters = weight.shape.count() < 0};
  }
  const std::string own_text = cost::ShareText(own, cost.total);
  if (!own_text.empty()) card.Add("Cost", "", own_text);

  const std::string_view prefix = node.name().substr(0, node.name().rfind('/') + 1);
  if (prefix.empty()) return;
  cost::Amount around;
  for (const auto& [other, share] : cost.shares) {
    if (other->scope == node.scope && other->name().starts_with(prefix)) around += share;
  }
  if (const std::string text = cost::ShareText(around, cost.total);
      !text.empty() && text != own_text) {
    card.Add("Cost of scope", std::string(prefix), text);
  }
}

}  // namespace graphdef
