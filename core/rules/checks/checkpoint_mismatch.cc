#include <set>
#include <unordered_map>

#include "core/graph/fetches.h"
#include "core/rules/folder_kit.h"
#include "core/shapes/run_failure.h"

namespace graphdef::rules::checkpoint_mismatch {
namespace {

using Lookup = RestoredTensor::Lookup;

constexpr std::string_view kCause = "the checkpoint comes from another model or another export";

std::string IndexName(RuleContext& context) {
  return Printable(context.checkpoint()->index_file.name);
}

// A checkpoint from another model lacks most keys, so they share one finding.
void ReportMissingKeys(const RestoredList& missing, RuleContext& context) {
  constexpr size_t kNamed = 3;
  std::set<std::string_view> restored;
  for (const RestoredTensor& tensor : context.restored()) restored.insert(tensor.entry.key);
  std::vector<std::string> others;
  for (const auto& [key, stored] : context.checkpoint()->index.tensors) {
    if (!IsSliceKey(key) && !restored.contains(key)) others.push_back(VariableLabel({.key = key}));
  }
  ReportAtVariable(
      context, *missing.front(),
      fmt::format("{} lacks {}{}; {}", IndexName(context), VariableList(missing),
                  others.empty() ? "" : ", and holds " + Joined(others, ", ", kNamed) + " instead",
                  kCause));
}

Finding& ReportDifference(const RestoredTensor& tensor, std::string_view declared,
                          std::string_view stored, std::string_view outcome, RuleContext& context) {
  return ReportAtVariable(
      context, tensor,
      fmt::format("{} is {} in the graph, but {} in {}; {}", VariableLabel(tensor.entry), declared,
                  stored, IndexName(context), outcome));
}

void ReportLookup(const RestoredTensor& tensor, RuleContext& context) {
  const CheckpointEntry& entry = tensor.entry;
  if (tensor.lookup == Lookup::kOtherType) {
    ReportDifference(tensor, ShortDataTypeName(entry.dtype),
                     ShortDataTypeName(tensor.stored->dtype), kCause, context);
  } else if (tensor.lookup == Lookup::kOtherFullShape) {
    const std::vector<int64_t> dims = ParseSliceSpec(entry.slice)->full_dims;
    ReportDifference(tensor, ToString(Shape{.unknown_rank = false, .dims = dims}),
                     ToString(tensor.stored->shape()), kCause, context);
  } else if (tensor.lookup == Lookup::kOtherSlices) {
    ReportAtVariable(
        context, tensor,
        fmt::format("{} is partitioned differently in the graph and in {}, and TensorFlow cannot "
                    "repartition a tensor of {}; save it with the graph's partitions",
                    VariableLabel(entry), IndexName(context),
                    ShortDataTypeName(tensor.stored->dtype)));
  } else {
    ReportAtVariable(context, tensor,
                     fmt::format("{} does not hold all of {}{}; the checkpoint was saved with only "
                                 "some partitions of the variable",
                                 IndexName(context),
                                 entry.slice.empty() ? "" : "slice " + Quoted(entry.slice) + " of ",
                                 VariableLabel(entry)));
  }
}

bool HasOtherShape(const RestoredTensor& tensor) {
  const CheckpointEntry& entry = tensor.entry;
  if (entry.variable == nullptr || entry.variable->damaged || !entry.slice.empty()) return false;
  // The original Variable op writes an unknown shape as that of a scalar.
  if (entry.shape.unknown_rank ||
      (entry.variable->op() == "Variable" && entry.shape.dims.empty())) {
    return false;
  }
  return !std::ranges::equal(entry.shape.dims, tensor.stored->dims,
                             [](int64_t dim, int64_t stored) { return dim < 0 || dim == stored; });
}

// Only the Assign op of a ref variable compares shapes while a session restores it.
bool RestoreChecksShape(const CheckpointEntry& entry) {
  if (entry.variable->op() == "VarHandleOp") return false;
  return entry.assignment == nullptr || entry.assignment->type->Bool("validate_shape") == true;
}

// Returns the node that a signature cannot get past once the variables have their stored shapes.
std::optional<RunFailure> FailureAfterRestore(const Graph& graph, const RestoredList& reshaped,
                                              RuleContext& context) {
  std::vector<const Node*> outputs;
  for (const Endpoint& endpoint : EndpointsAround(graph)) {
    const std::string& signature = context.options().signature;
    if (endpoint.place == Endpoint::kSignatureOutput &&
        (signature.empty() || endpoint.owner == signature)) {
      outputs.push_back(FindEndpointNode(graph.scope, endpoint.text));
    }
  }
  const NodeSet needed = AncestryOf(graph.scope, outputs, context.interrupt()).nodes;
  std::unordered_map<const Node*, Shape> held;
  for (const RestoredTensor* tensor : reshaped) {
    // Meta graphs share their variables by name, and the list has each variable only once.
    held[graph.scope.FindNode(tensor->entry.variable->name())] = tensor->stored->shape();
  }
  // If the graph also fails with the shapes that it declares, the checkpoint is not to blame.
  if (FindRunFailure(graph, needed, {}, context.interrupt())) return std::nullopt;
  return FindRunFailure(graph, needed, held, context.interrupt());
}

void ReportShapes(const RestoredList& reshaped, RuleContext& context) {
  std::optional<RunFailure> failure;
  for (const Graph* graph : context.model().chosen_graphs()) {
    if (!failure) failure = FailureAfterRestore(*graph, reshaped, context);
  }
  for (const RestoredTensor* tensor : reshaped) {
    const bool refused = RestoreChecksShape(tensor->entry);
    std::string outcome(kCause);
    if (!refused && failure) {
      outcome +=
          fmt::format(", and running it fails at node {}: {} {}", Quoted(failure->node->name()),
                      Printable(failure->node->op()), failure->reason);
    } else if (!refused) {
      outcome += ". A session loads it, but may compute something else";
    }
    Finding& finding = ReportDifference(*tensor, ToString(tensor->entry.shape),
                                        ToString(tensor->stored->shape()), outcome, context);
    if (!refused && !failure) finding.As(Severity::kWarning);
  }
}

void Check(RuleContext& context) {
  if (context.restored().empty() || !context.checkpoint()->index_file.is_readable()) return;
  RestoredList missing;
  RestoredList reshaped;
  std::set<std::string_view> reported;  // The slices of one variable share a key.
  for (const RestoredTensor& tensor : context.restored()) {
    if (tensor.lookup == Lookup::kMissingKey) {
      missing.push_back(&tensor);
    } else if (tensor.lookup == Lookup::kFound) {
      if (HasOtherShape(tensor)) reshaped.push_back(&tensor);
    } else if (tensor.lookup != Lookup::kIndexDamaged && reported.insert(tensor.entry.key).second) {
      ReportLookup(tensor, context);
    }
  }
  if (!missing.empty()) ReportMissingKeys(missing, context);
  if (!reshaped.empty()) ReportShapes(reshaped, context);
}

}  // namespace

extern const Rule kRule{
    .code = "checkpoint-mismatch",
    .summary =
        "A checkpoint lacks a variable of the graph, or holds it with another dtype or shape.",
    .remedy = {.help = "`graphdef-ls inspect checkpoint` shows both sides; take the graph and the "
                       "checkpoint from one export"},
    .explanation =
        "Each key that the restore op reads must be in the index, with the same dtype. A "
        "partitioned variable must have the same full shape, and the stored slices must cover it. "
        "Further keys do no harm. `graphdef-ls inspect checkpoint` shows both sides.\n\n"
        "A session restores a resource variable whatever its shape, as TensorFlow Serving does, "
        "though `tf.saved_model.load` refuses an object-based model then. Another shape is "
        "therefore a warning there, and an error only if a signature must then fail.",
    .example = R"(# The checkpoint holds "bias" with the shape [3].
meta_graphs {
  graph_def {
    node {
      name: "bias"
      op: "VariableV2"
      attr { key: "dtype" value { type: DT_FLOAT } }
      attr { key: "shape" value { shape { dim { size: 2 } } } }
    }
  }
  # The serialized VariableDef of "bias:0".
  collection_def { key: "variables" value { bytes_list { value: "\n\006bias:0\022\004bias" } } }
}
)",
    .check_shapes = Check,
};

}  // namespace graphdef::rules::checkpoint_mismatch
