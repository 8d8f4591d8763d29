#include "core/refactor/retarget.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <utility>

#include "core/refactor/retarget_node.h"
#include "core/refactor/retarget_objects.h"
#include "core/text/quote.h"

namespace graphdef::refactor {
namespace {

// Why each node kept its op, keyed by the names of its function and of itself.
using Obstacles = std::map<std::pair<std::string, std::string>, std::string>;

// Lowers `min_consumer` if that is all that the targets refuse. A version above the newest known
// one may protect a change of meaning that no signature shows, so it stays.
void LowerMinConsumer(const Analysis& analysis, const Graph& graph, std::vector<Finding>& left,
                      Refactoring& result) {
  if (left.size() != 1 || left[0].code != "version-mismatch" || graph.versions_block == nullptr)
    return;
  const Tree tree = analysis.document().Parse(*graph.versions_block);
  const Field least = tree.field().Child("min_consumer");
  const int32_t oldest = analysis.options().targets.front().releases.front()->graph_def_version;
  if (least.Int() <= oldest || least.Int() > BuiltinReleases().back()->graph_def_version) return;
  const auto after = std::ranges::upper_bound(result.edits, least.value_span().begin, {},
                                              [](const TextEdit& edit) { return edit.span.begin; });
  result.edits.insert(after, {least.value_span(), std::to_string(oldest)});
  result.notes.push_back(fmt::format("lower min_consumer from {} to {}", least.Int(), oldest));
  left.clear();
}

// Returns one line for each cause, in the order of the file.
std::vector<std::string> DescribeLeft(const std::vector<Finding>& left,
                                      const Obstacles& obstacles) {
  std::vector<std::pair<std::string, std::vector<std::string>>> causes;
  std::map<std::string, size_t> index_of_cause;
  for (const Finding& finding : left) {
    std::string cause = finding.message;
    if (const size_t advice = cause.find(kRetargetAdvice); advice != std::string::npos)
      cause.erase(advice, kRetargetAdvice.size());
    const auto obstacle =
        obstacles.find({finding.function.value_or(""), finding.node.value_or("")});
    if (obstacle != obstacles.end()) cause += "; it has no older form here: " + obstacle->second;
    const auto [index, is_new] = index_of_cause.try_emplace(cause, causes.size());
    if (is_new) causes.emplace_back().first = std::move(cause);
    if (!finding.node) continue;
    causes[index->second].second.push_back(
        Quoted(*finding.node) + (finding.function ? " in " + Quoted(*finding.function) : ""));
  }
  std::vector<std::string> lines;
  lines.reserve(causes.size());
  for (const auto& [cause, nodes] : causes) {
    lines.push_back("not rewritten: " + cause);
    if (nodes.empty()) continue;
    lines.back() +=
        fmt::format(" ({}: {})", Counted(std::ssize(nodes), "node"), Joined(nodes, ", ", 3));
  }
  return lines;
}

}  // namespace

Refactoring Retarget(const Analysis& analysis, const Graph& graph) {
  if (analysis.dialect() == Dialect::kOpenCv)
    throw InputError("retarget rewrites graphs for TensorFlow, and this one is checked for OpenCV");
  if (analysis.options().targets.empty()) {
    throw InputError(
        "no target is set; name the release that must load the model, as in --target "
        "tensorflow@2.4, or with the `target` setting");
  }
  RequireSoundSyntax(analysis.document());
  EditSet edits(analysis.document());
  NodeRetargeter retargeter(analysis, graph, edits);
  std::map<std::string, int64_t> counts;
  Obstacles obstacles;
  for (const Scope* scope : ScopesOf(graph)) {
    const std::string function(scope->function != nullptr ? scope->function->name() : "");
    for (const Node* node : scope->nodes) {
      NodeRetargeter::Outcome outcome = retargeter.Retarget(*node);
      for (const std::string& change : outcome.changes) ++counts[change];
      if (!outcome.obstacle.empty())
        obstacles[{function, std::string(node->name())}] = std::move(outcome.obstacle);
    }
  }
  retargeter.Finish();
  const size_t gradients = RemoveCapturingGradients(analysis, graph, edits);

  Refactoring result{edits.Finish()};
  for (const auto& [change, count] : counts)
    result.notes.push_back(fmt::format("{}: {}", change, Counted(count, "node")));
  std::vector<Finding> left = FindingsAfter(analysis, result.edits);
  // The warnings about a target have a shared cause. The others are no concern of this refactor.
  std::erase_if(left, [](const Finding& finding) {
    return finding.severity != Severity::kError &&
           (finding.severity != Severity::kWarning || !finding.has_shared_cause);
  });
  LowerMinConsumer(analysis, graph, left, result);
  result.warnings = DescribeLeft(left, obstacles);
  if (gradients > 0) {
    result.warnings.push_back(
        fmt::format("the result lacks {}, which tf.saved_model.load refuses up to TensorFlow 2.4; "
                    "predictions are the same, but train with the original",
                    Counted(gradients, "custom gradient")));
  }
  result.leaves_errors = std::ranges::count(left, Severity::kError, &Finding::severity) > 0;
  if (result.edits.empty() && left.empty())
    result.notes.emplace_back("nothing to rewrite: the target accepts every node");
  return Checked(analysis, std::move(result));
}

std::optional<Fix> RetargetFix(const Analysis& analysis, const Node& node) {
  if (analysis.options().targets.empty()) return std::nullopt;
  EditSet edits(analysis.document());
  NodeRetargeter retargeter(analysis, *node.scope->graph, edits);
  std::string title = Joined(retargeter.Retarget(node).changes);
  if (title.empty()) return std::nullopt;
  retargeter.Finish();
  title[0] = static_cast<char>(std::toupper(title[0]));
  return Fix{.title = std::move(title), .edits = edits.Finish()};
}

}  // namespace graphdef::refactor
