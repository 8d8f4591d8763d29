#include "core/inspect/compatibility.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <tuple>
#include <unordered_map>

#include "core/rules/context.h"
#include "core/rules/name_suggester.h"

namespace graphdef {
namespace {

// The first node of a type, which stands for all the nodes that have it.
struct TypeSample {
  const Node* node = nullptr;
  size_t count = 0;
};

std::vector<TypeSample> SampleEachType(const Model& model) {
  std::vector<TypeSample> samples;
  std::unordered_map<const NodeType*, size_t> index_of;
  const auto add = [&](const Scope& scope) {
    for (const Node* node : scope.nodes) {
      if (node->damaged) continue;
      const auto [entry, is_new] = index_of.try_emplace(node->type, samples.size());
      if (is_new) samples.push_back({.node = node});
      ++samples[entry->second].count;
    }
  };
  for (const Graph* graph : model.chosen_graphs()) {
    add(graph->scope);
    for (const Function* function : graph->functions) add(function->scope);
  }
  return samples;
}

class ObstacleList {
 public:
  explicit ObstacleList(const Model& model) : model_(&model) {}

  // Findings with a shared cause are merged by message, and the others by rule.
  void Add(const Finding& finding, size_t count) {
    const auto [entry, is_new] = obstacles_.try_emplace(
        {finding.code, finding.severity, finding.has_shared_cause ? finding.message : ""});
    Obstacle& obstacle = entry->second;
    obstacle.count += count;
    if (is_new || finding.span.begin < obstacle.first.span.begin) obstacle.first = finding;
  }

  // Takes the errors and warnings of `context` that depend on the release or the device.
  void Take(RuleContext& context, size_t count) {
    for (const Finding& finding : context.findings) {
      if (finding.has_shared_cause && finding.severity <= Severity::kWarning) Add(finding, count);
    }
    context.findings.clear();
  }

  std::vector<Obstacle> Sorted() const {
    std::vector<Obstacle> sorted;
    sorted.reserve(obstacles_.size());
    for (const auto& [key, obstacle] : obstacles_) NameSubject(sorted.emplace_back(obstacle));
    std::ranges::stable_sort(sorted, {}, [](const Obstacle& obstacle) {
      return std::tuple(obstacle.first.severity, SIZE_MAX - obstacle.count,
                        obstacle.first.span.begin);
    });
    return sorted;
  }

 private:
  void NameSubject(Obstacle& obstacle) const {
    const Offset at = obstacle.first.span.begin;
    const Node* node = model_->NodeOf(model_->document().BlockAt(at));
    if (node == nullptr) return;
    const NodeSyntax syntax(*node);
    const auto is_marked = [&](Field field) {
      return field && field.span().begin <= at && at < field.span().end;
    };
    if (is_marked(syntax.device())) {
      obstacle.device = node->type->device;
      return;
    }
    obstacle.op = node->op();
    for (const Attr* attr : node->type->attrs) {
      if (is_marked(syntax.attr(attr->name))) obstacle.attr = attr->name;
    }
  }

  const Model* model_;
  std::map<std::tuple<std::string_view, Severity, std::string>, Obstacle> obstacles_;
};

size_t RefusalCount(const ReleaseVerdict& verdict) {
  return std::ranges::count(verdict.obstacles, Severity::kError,
                            [](const Obstacle& obstacle) { return obstacle.first.severity; });
}

ReleaseVerdict VerdictFrom(const std::string& version, const ObstacleList& list) {
  ReleaseVerdict verdict{.version = version, .obstacles = list.Sorted()};
  if (RefusalCount(verdict) > 0) {
    verdict.loads = Loads::kNo;
  } else if (!verdict.obstacles.empty()) {
    verdict.loads = verdict.has_probable_error() ? Loads::kUnknown : Loads::kWithWarnings;
  }
  return verdict;
}

// A release that is judged by its neighbours gets only warnings for what one of them refuses.
void MarkUnknownReleases(std::vector<ReleaseVerdict>& verdicts) {
  const auto loads_in = [&](const std::shared_ptr<const Release>& release) {
    return std::ranges::find(verdicts, release->name, &ReleaseVerdict::version)->is_loaded();
  };
  for (ReleaseVerdict& verdict : verdicts) {
    if (verdict.is_loaded() &&
        !std::ranges::all_of(BuiltinTarget(verdict.version)->releases, loads_in))
      verdict.loads = Loads::kUnknown;
  }
}

void CheckSamples(std::span<const TypeSample> samples, RuleContext& context,
                  ObstacleList& obstacles) {
  for (const auto& [node, count] : samples) {
    for (const Rule* rule : AllRules()) {
      if (!rule->for_tensorflow) continue;
      context.rule = rule;
      if (rule->check_attrs != nullptr) rule->check_attrs(*node, *node->type, context);
      if (rule->check_node != nullptr) rule->check_node(*node, *node->type, context);
    }
    obstacles.Take(context, count);
  }
}

void CheckGraphs(std::string_view code, RuleContext& context, ObstacleList& obstacles) {
  context.rule = FindRule(code);
  for (const Graph* graph : context.model().chosen_graphs())
    context.rule->check_graph(*graph, context);
  obstacles.Take(context, 1);
}

}  // namespace

bool ReleaseVerdict::has_probable_error() const {
  return std::ranges::any_of(
      obstacles, [](const Obstacle& obstacle) { return obstacle.first.is_probable_error; });
}

Compatibility CompatibilityOf(Analysis& analysis) {
  const Model& model = analysis.model();
  ObstacleList everywhere(model);
  analysis.RunPendingPasses();
  for (const Finding& finding : analysis.Diagnose().findings) {
    if (finding.severity == Severity::kError && !finding.has_shared_cause)
      everywhere.Add(finding, 1);
  }

  const std::vector<TypeSample> samples = SampleEachType(model);
  Options options = analysis.options();
  OrderCache orders;
  NameSuggester suggester;
  const Interrupt never;
  RuleContext context(
      {model, options, analysis.dialect(), orders, analysis.last_shapes(), suggester, never});
  Compatibility result;
  for (const std::string& version : TargetVersions()) {
    options.targets = {*BuiltinTarget(version)};
    ObstacleList on_import = everywhere;
    CheckSamples(samples, context, on_import);
    CheckGraphs("version-mismatch", context, on_import);
    for (const DeviceType device : {DeviceType::kCpu, DeviceType::kGpu}) {
      options.device = device;
      ObstacleList on_device = on_import;
      CheckGraphs("no-kernel", context, on_device);
      (device == DeviceType::kCpu ? result.cpu : result.gpu)
          .push_back(VerdictFrom(version, on_device));
    }
  }
  MarkUnknownReleases(result.cpu);
  MarkUnknownReleases(result.gpu);
  return result;
}

std::string OldestRelease(const Analysis& analysis) {
  const Model& model = analysis.model();
  std::vector<TypeSample> samples = SampleEachType(model);
  // Most types differ only in shapes and tensors, which every release takes alike.
  std::set<std::pair<std::string_view, std::vector<const Attr*>>> seen;
  std::erase_if(samples, [&](const TypeSample& sample) {
    std::vector<const Attr*> attrs;
    for (const Attr* attr : sample.node->type->attrs) {
      const bool is_data = attr->value.kind == AttrKind::kTensor || attr->name.starts_with('_');
      if (!is_data) attrs.push_back(attr);
    }
    return !seen.emplace(sample.node->op(), std::move(attrs)).second;
  });
  Options options = analysis.options();
  options.device = DeviceType::kCpu;
  OrderCache orders;
  NameSuggester suggester;
  const Interrupt never;
  RuleContext context(
      {model, options, analysis.dialect(), orders, analysis.last_shapes(), suggester, never});
  for (const std::string& version : TargetVersions()) {
    options.targets = {*BuiltinTarget(version)};
    if (options.targets[0].releases.size() > 1) continue;
    ObstacleList obstacles(model);
    const auto loads = [&] { return VerdictFrom(version, obstacles).is_loaded(); };
    for (size_t i = 0; i < samples.size() && loads(); ++i)
      CheckSamples(std::span(samples).subspan(i, 1), context, obstacles);
    for (const std::string_view code : {"version-mismatch", "no-kernel"}) {
      if (loads()) CheckGraphs(code, context, obstacles);
    }
    if (loads()) return version;
  }
  return "";
}

std::vector<const ReleaseVerdict*> Boundaries(const std::vector<ReleaseVerdict>& verdicts) {
  std::vector<const ReleaseVerdict*> boundaries;
  const ReleaseVerdict* previous = nullptr;
  const ReleaseVerdict* nearest_miss = nullptr;
  for (const ReleaseVerdict& verdict : verdicts) {
    if (verdict.loads == Loads::kUnknown) continue;
    if (previous != nullptr && previous->is_loaded() != verdict.is_loaded()) {
      const ReleaseVerdict* refusing = verdict.is_loaded() ? previous : &verdict;
      if (boundaries.empty() || boundaries.back() != refusing) boundaries.push_back(refusing);
    }
    if (nearest_miss == nullptr || RefusalCount(verdict) <= RefusalCount(*nearest_miss))
      nearest_miss = &verdict;
    previous = &verdict;
  }
  if (nearest_miss != nullptr && !nearest_miss->is_loaded()) return {nearest_miss};
  return boundaries;
}

}  // namespace graphdef
