#include "core/checkpoint/restore.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>
#include <unordered_set>
#include <utility>

#include "core/checkpoint/key.h"
#include "core/graph/calls.h"
#include "core/graph/fetches.h"
#include "core/graph/model.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

using Lookup = RestoredTensor::Lookup;

// Returns the RestoreV2 nodes that run with `restore_op`, in the graph and in the functions that it
// calls. A graph may have other savers, which no loader runs.
std::vector<const Node*> RestorersOf(const Node& restore_op, const Interrupt& interrupt) {
  const Node* const roots[] = {&restore_op};
  const NodeSet ancestry = AncestryOf(*restore_op.scope, roots, interrupt).nodes;
  std::vector<const Node*> nodes;
  for (const Node* node : restore_op.scope->nodes) {
    if (ancestry[node->position]) nodes.push_back(node);
  }
  std::unordered_set<const Function*> called;
  for (size_t i = 0; i < nodes.size(); ++i) {
    interrupt.Poll();
    const Node& node = *nodes[i];
    if (node.type->callee == nullptr && !IsPartitionedCall(node.op())) continue;
    for (const Call& call : CallsOf(node)) {
      if (call.callee == nullptr || !called.insert(call.callee).second) continue;
      nodes.insert(nodes.end(), call.callee->scope.nodes.begin(), call.callee->scope.nodes.end());
    }
  }
  std::erase_if(nodes, [](const Node* node) { return node->op() != "RestoreV2" || node->damaged; });
  return nodes;
}

// For a meta graph without a `saver_def`, Python's loaders build a saver that restores each
// variable of the `variables` collection under its own name.
std::vector<CheckpointEntry> EntriesOfDefaultSaver(const Graph& graph,
                                                   const std::vector<Endpoint>& endpoints) {
  std::vector<CheckpointEntry> entries;
  for (const Endpoint& endpoint : endpoints) {
    if (endpoint.owner != "variables" || endpoint.key != "variable_name") continue;
    const Node* node = FindEndpointNode(graph.scope, endpoint.text);
    if (node == nullptr || node->damaged || !IsVariableOp(node->op())) continue;
    // A partition is stored under the name of its whole variable, which endpoints do not give.
    if (node->name().find("/part_") != std::string_view::npos) continue;
    const Shape* shape = node->type->ShapeAttr("shape");
    entries.push_back({.key = std::string(node->name()),
                       .variable = node,
                       .variable_name = std::string(node->name()),
                       .dtype = node->type->Type("dtype"),
                       .shape = shape != nullptr ? *shape : Shape()});
  }
  return entries;
}

std::vector<CheckpointEntry> EntriesToRestore(const Graph& graph, const Interrupt& interrupt) {
  if (graph.meta_graph == nullptr) return {};
  const std::vector<Endpoint> endpoints = EndpointsAround(graph);
  if (graph.scope.model->FieldsOf(*graph.meta_graph->container, "saver_def").empty()) {
    return EntriesOfDefaultSaver(graph, endpoints);
  }
  for (const Endpoint& endpoint : endpoints) {
    if (endpoint.place != Endpoint::kSaver || endpoint.key != "restore_op_name") continue;
    if (const Node* restore_op = FindEndpointNode(graph.scope, endpoint.text)) {
      return EntriesOfRestorers(graph, RestorersOf(*restore_op, interrupt));
    }
  }
  return {};
}

// Finds the stored slices that make up `wanted`. A checkpoint may partition a variable differently
// from the graph.
Lookup FindSlices(const Slice& wanted, const CheckpointIndex& index, RestoredTensor& tensor,
                  const Interrupt& interrupt) {
  const StoredTensor& stored = *tensor.stored;
  if (const StoredTensor* same = index.Find(SliceKey(tensor.entry.key, wanted))) {
    tensor.parts = {same};
    return same->has_bytes() ? Lookup::kFound : Lookup::kIndexDamaged;
  }
  uint64_t covered = 0;
  for (const Slice& slice : stored.slices) {
    interrupt.Poll();
    const uint64_t shared = SharedElements(slice, wanted, stored.dims);
    if (shared == 0) continue;
    const std::string key = SliceKey(tensor.entry.key, slice);
    const StoredTensor* part = index.Find(key);
    if (part == nullptr && !index.IsDamagedAt(key)) return Lookup::kMissingSlice;
    if (part == nullptr || !part->has_bytes()) return Lookup::kIndexDamaged;
    tensor.parts.push_back(part);
    covered += shared;
  }
  return covered == SharedElements(wanted, wanted, stored.dims) ? Lookup::kFound
                                                                : Lookup::kMissingSlice;
}

// TensorFlow 2.19 has no code to copy a part of a tensor of these types.
bool CanBeRepartitioned(DataType dtype) {
  constexpr DataType kUnsupported[] = {DataType::kHalf,   DataType::kUint16, DataType::kUint32,
                                       DataType::kUint64, DataType::kString, DataType::kVariant};
  return std::ranges::count(kUnsupported, dtype) == 0;
}

Lookup LookUp(const CheckpointIndex& index, RestoredTensor& tensor, const Interrupt& interrupt) {
  const CheckpointEntry& entry = tensor.entry;
  const StoredTensor* stored = tensor.stored = index.Find(entry.key);
  if (stored == nullptr) {
    return index.IsDamagedAt(entry.key) ? Lookup::kIndexDamaged : Lookup::kMissingKey;
  }
  if (entry.dtype != DataType::kUnknown && entry.dtype != stored->dtype) return Lookup::kOtherType;
  Slice wanted(stored->dims.size());
  if (!entry.slice.empty()) {
    const std::optional<SliceSpec> spec = ParseSliceSpec(entry.slice);
    if (!spec) return Lookup::kMissingSlice;
    if (spec->full_dims != stored->dims) return Lookup::kOtherFullShape;
    wanted = spec->slice;
  }
  if (stored->slices.empty()) {
    tensor.parts = {stored};
  } else if (const Lookup lookup = FindSlices(wanted, index, tensor, interrupt);
             lookup != Lookup::kFound) {
    return lookup;
  }
  const bool is_read_as_stored = std::ranges::all_of(tensor.parts, [&](const StoredTensor* part) {
    return std::cmp_equal(part->element_count(), SharedElements(wanted, wanted, stored->dims));
  });
  return is_read_as_stored || CanBeRepartitioned(stored->dtype) ? Lookup::kFound
                                                                : Lookup::kOtherSlices;
}

}  // namespace

RestoredTensor LookUpEntry(CheckpointEntry entry, const CheckpointIndex& index,
                           const Interrupt& interrupt) {
  RestoredTensor tensor{.entry = std::move(entry)};
  tensor.lookup = LookUp(index, tensor, interrupt);
  if (tensor.lookup != Lookup::kFound) tensor.parts.clear();
  return tensor;
}

std::vector<RestoredTensor> RestoredTensors(std::span<const Graph* const> graphs,
                                            const CheckpointIndex& index,
                                            const Interrupt& interrupt) {
  std::vector<RestoredTensor> tensors;
  std::set<std::tuple<std::string, std::string, DataType, std::string>> seen;
  for (const Graph* graph : graphs) {
    for (CheckpointEntry& entry : EntriesToRestore(*graph, interrupt)) {
      if (!seen.emplace(entry.key, entry.slice, entry.dtype, ToString(entry.shape)).second)
        continue;
      tensors.push_back(LookUpEntry(std::move(entry), index, interrupt));
    }
  }
  return tensors;
}

std::string VariableLabel(const CheckpointEntry& entry) {
  const std::optional<CheckpointKey> key = DecodeCheckpointKey(entry.key);
  if (!key) return Quoted(entry.key);
  std::string path = PythonPath(key->object);
  if (key->slot) path = fmt::format("slot {} of {}", key->slot->name, path);
  if (entry.variable_name.empty()) return Printable(path);
  return fmt::format("{} ({})", Quoted(entry.variable_name), Printable(path));
}

}  // namespace graphdef
