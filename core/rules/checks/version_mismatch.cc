#include <functional>
#include <iterator>

#include "core/rewrite/older_forms.h"
#include "core/rules/rule_kit.h"
#include "core/rules/targets.h"

namespace graphdef::rules::version_mismatch {
namespace {

void CheckTargets(Field versions, RuleContext& context) {
  const Field least = versions.Child("min_consumer");
  const auto is_too_old = [&](const Release& release) {
    return release.graph_def_version < least.Int();
  };
  if (const std::optional<Refusal> refusal = FindRefusal(context.options(), is_too_old)) {
    refusal->Grade(context.Report(
        least.value_span(),
        fmt::format("the graph needs GraphDef version {} or later, which is too new{}{}",
                    least.Int(), refusal->where,
                    refusal->WayOut("loads it", std::not_fn(is_too_old)))));
  }
  for (const Field bad : versions.children("bad_consumers")) {
    const std::optional<Refusal> refusal =
        FindRefusal(context.options(),
                    [&](const Release& release) { return release.graph_def_version == bad.Int(); });
    if (!refusal) continue;
    refusal->Grade(context.Report(bad.value_span(),
                                  fmt::format("bad_consumers rules out {}, the GraphDef version{}",
                                              bad.Int(), refusal->where)));
  }
}

void CheckSavedObjects(const Graph& graph, RuleContext& context) {
  if (graph.meta_graph == nullptr || graph.meta_graph->object_graph == nullptr ||
      !FindRefusal(context.options(), RefusesCapturedTensors)) {
    return;
  }
  // TensorFlow Serving loads a model into a session, which does not read the objects.
  Options python;
  std::ranges::copy_if(
      context.options().targets, std::back_inserter(python.targets),
      [](const Target& target) { return !target.label.starts_with("TensorFlow Serving"); });
  const std::optional<Refusal> refusal = FindRefusal(python, RefusesCapturedTensors);
  if (!refusal) return;
  for (const Block* block : context.model().FieldsOf(*graph.meta_graph->object_graph, "nodes")) {
    const Tree tree = context.document().Parse(*block);
    const Field captured = tree.field().Child("captured_tensor");
    if (!captured) continue;
    refusal->Grade(
        context
            .Report(captured.name_span(),
                    fmt::format("tf.saved_model.load fails on a tensor that a custom gradient "
                                "captures{}, though a session loads the model{}{}",
                                refusal->where,
                                refusal->WayOut("loads it", std::not_fn(RefusesCapturedTensors)),
                                kRetargetAdvice))
            .As(Severity::kWarning));
    return;
  }
}

void CheckGraph(const Graph& graph, RuleContext& context) {
  CheckSavedObjects(graph, context);
  if (graph.versions_block == nullptr || graph.versions_block->damaged) return;
  const Tree tree = context.document().Parse(*graph.versions_block);
  const Field versions = tree.field();
  if (graph.producer < 0)
    context.Report(versions.Child("producer").value_span(),
                   "a producer version cannot be negative");
  if (!context.options().targets.empty()) return CheckTargets(versions, context);
  const int32_t consumer = context.model().ops().graph_def_version();
  if (consumer == 0) return;
  if (const Field least = versions.Child("min_consumer"); least.Int() > consumer) {
    context.Report(
        least.value_span(),
        fmt::format("the graph needs GraphDef version {} or later, but this TensorFlow has {}",
                    least.Int(), consumer));
  }
  for (const Field bad : versions.children("bad_consumers")) {
    if (bad.Int() == consumer)
      context.Report(
          bad.value_span(),
          fmt::format("bad_consumers rules out GraphDef version {}, which this TensorFlow has",
                      consumer));
  }
}

}  // namespace

extern const Rule kRule{
    .code = "version-mismatch",
    .summary = "The graph's `versions` rule out this TensorFlow.",
    .remedy = {.help = "load the graph with a newer TensorFlow, or export it again with the one "
                       "that must load it"},
    .explanation =
        "`producer` is negative, `min_consumer` is above the GraphDef version of the "
        "TensorFlow that loads the graph, or `bad_consumers` lists that version. A producer newer "
        "than that version is fine. The version compared is the built-in one, that of each "
        "`--target`, or that of the exported list given with `--ops --no-builtin-ops`.\n\nWith a "
        "`--target` up to 2.4, a SavedModel's `captured_tensor` object is a warning: "
        "`tf.saved_model.load` fails on it, but a session or TensorFlow Serving does not.",
    .example = R"(versions { producer: 27 min_consumer: 99999 }
)",
    .check_graph = CheckGraph,
};

}  // namespace graphdef::rules::version_mismatch
