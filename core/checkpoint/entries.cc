#include "core/checkpoint/entries.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "core/checkpoint/key.h"
#include "core/graph/calls.h"
#include "core/graph/edges.h"
#include "core/graph/fetches.h"
#include "core/graph/node_syntax.h"
#include "core/graph/object_graph.h"
#include "core/names/name_sites.h"
#include "core/shapes/shape_inference.h"

namespace graphdef {
namespace {

// The first three inputs of SaveV2 and RestoreV2 are the file prefix, the keys and the slices.
constexpr size_t kKeysInput = 1;
constexpr size_t kSlicesInput = 2;
constexpr size_t kFirstSavedInput = 3;
// Slice specs are truncated to this length, because one spec may be copied for every key.
constexpr size_t kLongestSlice = 1024;
// Limits the search for a variable, because the edges that it follows may form a cycle.
constexpr int kMaxHops = 32;

bool PassesValueOn(const Node& node) {
  return node.op() == "Identity" || node.op() == "ReadVariableOp";
}

std::vector<std::string> StringsOf(const Node* constant) {
  if (constant == nullptr || constant->damaged || constant->op() != "Const") return {};
  const NodeSyntax syntax(*constant);
  const Field tensor = syntax.attr("value").Child("value").Child("tensor");
  std::vector<std::string> strings;
  for (const Field value : tensor.children("string_val")) strings.push_back(value.String());
  return strings;
}

// Takes each variable's name from the object that its key leads to, or else from its node.
void NameVariables(const Graph& graph, std::vector<CheckpointEntry>& entries) {
  std::vector<SavedObject> objects;
  if (graph.meta_graph != nullptr && graph.meta_graph->object_graph != nullptr) {
    objects = ReadObjectGraph(*graph.scope.model, *graph.meta_graph->object_graph);
  }
  std::map<std::pair<int64_t, std::string_view>, int64_t> children;
  for (int64_t id = 0; id < std::ssize(objects); ++id) {
    for (const ObjectEdge& child : objects[id].children) {
      children.try_emplace({id, child.label}, child.target);
    }
  }
  const auto name_at = [&](const std::vector<std::string>& path) -> std::string {
    int64_t id = 0;
    for (const std::string& name : path) {
      const auto child = children.find({id, name});
      if (child == children.end()) return "";
      id = child->second;
    }
    return id >= 0 && id < std::ssize(objects) ? objects[id].variable_name : "";
  };
  for (CheckpointEntry& entry : entries) {
    const std::optional<CheckpointKey> key = DecodeCheckpointKey(entry.key);
    if (key && !key->slot) entry.variable_name = name_at(key->object);
    if (entry.variable_name.empty() && entry.variable != nullptr) {
      entry.variable_name = entry.variable->name();
    }
  }
}

class EntryCollector {
 public:
  EntryCollector(const ShapeInference* shapes, const Graph& graph)
      : shapes_(shapes), graph_(graph) {
    for (const Call& call : CallsIn(graph)) {
      if (call.by_op_name() || IsPartitionedCall(call.node->op())) {
        callers_.emplace(call.callee, call.node);
      }
    }
  }

  void AddSaver(const Node& saver) {
    const std::vector<DataInput>& inputs = InputsOf(saver);
    const std::vector<CheckpointEntry*> entries = EntriesOf(saver);
    for (size_t i = 0; i < entries.size() && kFirstSavedInput + i < inputs.size(); ++i) {
      Trace(inputs[kFirstSavedInput + i], *entries[i]);
    }
  }

  void AddRestorer(const Node& restorer) {
    const std::vector<CheckpointEntry*> entries = EntriesOf(restorer);
    for (CheckpointEntry* entry : entries) entry->restorer = &restorer;
    for (const Reference* use : UsesOf(*restorer.symbol)) {
      if (!use->is_data()) continue;
      const Source source = Resolve(*use);
      if (!source.found() || std::cmp_greater_equal(source.first, entries.size())) continue;
      CheckpointEntry& entry = *entries[source.first];
      const Node* assign = entry.variable == nullptr ? AssignmentAfter(use->user, entry) : nullptr;
      if (assign == nullptr) continue;
      entry.assignment = assign;
      Trace(InputsOf(*assign).front(), entry);
    }
  }

  std::vector<CheckpointEntry> Take() {
    std::vector<CheckpointEntry> entries;
    entries.reserve(order_.size());
    for (CheckpointEntry* entry : order_) entries.push_back(std::move(*entry));
    NameVariables(graph_, entries);
    return entries;
  }

 private:
  const std::vector<DataInput>& InputsOf(const Node& node) {
    const auto [found, is_new] = inputs_.try_emplace(&node);
    if (is_new) ExpandDataInputs(node, found->second);
    return found->second;
  }

  const std::vector<std::string>& StringsAt(const DataInput& input) {
    const auto [found, is_new] = strings_.try_emplace(input.node);
    if (is_new) found->second = StringsOf(input.node);
    return found->second;
  }

  // Returns the entry for each key of a SaveV2 or RestoreV2 node, and creates any that is missing.
  std::vector<CheckpointEntry*> EntriesOf(const Node& node) {
    const std::vector<DataInput>& inputs = InputsOf(node);
    if (inputs.size() <= kSlicesInput) return {};
    const bool keys_are_new = !strings_.contains(inputs[kKeysInput].node);
    const std::vector<std::string>& keys = StringsAt(inputs[kKeysInput]);
    const std::vector<std::string>& slices = StringsAt(inputs[kSlicesInput]);
    const AttrValue* attr = node.type->Find("dtypes");
    const std::span<const DataType> dtypes =
        attr != nullptr ? attr->types() : std::span<const DataType>();
    // A valid node has one dtype per key. Keys that were already read are limited to that count, so
    // that many invalid nodes that share one long key list do not take quadratic time.
    const size_t count = keys_are_new ? keys.size() : std::min(keys.size(), dtypes.size());
    std::vector<CheckpointEntry*> entries;
    for (size_t i = 0; i < count; ++i) {
      // If a TensorProto has fewer values than elements, its last value repeats.
      const std::string slice =
          slices.empty() ? "" : slices[std::min(i, slices.size() - 1)].substr(0, kLongestSlice);
      const auto [found, is_new] = entries_.try_emplace({keys[i], slice});
      CheckpointEntry& entry = found->second;
      if (is_new) {
        entry = {.key = keys[i], .slice = slice};
        entry.hit_limit = slice.size() == kLongestSlice;
        if (i < dtypes.size()) entry.dtype = dtypes[i];
        order_.push_back(&entry);
      }
      entries.push_back(&entry);
    }
    return entries;
  }

  const Node* AssignmentAfter(const Node* node, CheckpointEntry& entry) {
    for (int hops = 0; hops < kMaxHops && node->op() == "Identity"; ++hops) {
      const std::vector<const Reference*> uses = UsesOf(*node->symbol);
      const auto use = std::ranges::find_if(uses, &Reference::is_data);
      if (use == uses.end()) return nullptr;
      node = (*use)->user;
    }
    entry.hit_limit |= node->op() == "Identity";
    return IsAssignOp(node->op()) && !InputsOf(*node).empty() ? node : nullptr;
  }

  // Follows `input` one step back, through an Identity or ReadVariableOp, or from a function
  // argument to the caller's input. Returns null if neither applies.
  const DataInput* StepBack(const DataInput& input) {
    const Node* consumer = input.node;
    int64_t position = 0;
    if (input.node == nullptr) {
      const auto caller = callers_.find(input.reference->user->scope->function);
      if (input.port < 0 || caller == callers_.end()) return nullptr;
      consumer = caller->second;
      position = input.port;
    } else if (!PassesValueOn(*input.node)) {
      return nullptr;
    }
    const std::vector<DataInput>& inputs = InputsOf(*consumer);
    return std::cmp_less(position, inputs.size()) ? &inputs[position] : nullptr;
  }

  void Trace(const DataInput& value, CheckpointEntry& entry) {
    if (entry.variable != nullptr) return;
    const DataInput* origin = &value;
    for (int hops = 0; hops < kMaxHops; ++hops) {
      const DataInput* earlier = StepBack(*origin);
      if (earlier == nullptr) break;
      origin = earlier;
    }
    entry.hit_limit |= StepBack(*origin) != nullptr;
    if (origin->node != nullptr && IsVariableOp(origin->node->op())) {
      entry.variable = origin->node;
      if (const Shape* shape = origin->node->type->ShapeAttr("shape")) entry.shape = *shape;
      return;
    }
    if (shapes_ == nullptr) return;
    for (const DataInput* input : {origin, &value}) {
      if (!entry.shape.unknown_rank || input->node == nullptr) continue;
      // The shape of a resource handle is always scalar, and is not the shape of the variable.
      if (input->type == DataType::kResource) continue;
      const Tensor* constant =
          input->node->op() == "Const" ? input->node->type->TensorAttr("value") : nullptr;
      entry.shape =
          constant != nullptr ? constant->shape : shapes_->OutputShape(*input->node, input->port);
    }
  }

  const ShapeInference* shapes_;  // If this is null, only variables get a shape.
  const Graph& graph_;
  std::unordered_map<const Function*, const Node*> callers_;  // each function's first caller
  std::unordered_map<const Node*, std::vector<DataInput>> inputs_;
  std::unordered_map<const Node*, std::vector<std::string>> strings_;
  std::map<std::pair<std::string, std::string>, CheckpointEntry> entries_;
  std::vector<CheckpointEntry*> order_;
};

std::vector<const Node*> NodesOfOp(const Graph& graph, std::string_view op) {
  std::vector<const Node*> nodes;
  for (const Scope* scope : ScopesOf(graph)) {
    for (const Node* node : scope->nodes) {
      if (node->op() == op) nodes.push_back(node);
    }
  }
  return nodes;
}

}  // namespace

std::vector<CheckpointEntry> CheckpointEntries(const ShapeInference& shapes, const Graph& graph) {
  EntryCollector collector(&shapes, graph);
  for (const Node* saver : NodesOfOp(graph, "SaveV2")) collector.AddSaver(*saver);
  for (const Node* restorer : NodesOfOp(graph, "RestoreV2")) collector.AddRestorer(*restorer);
  return collector.Take();
}

std::vector<CheckpointEntry> EntriesOfRestorers(const Graph& graph,
                                                std::span<const Node* const> restorers) {
  EntryCollector collector(nullptr, graph);
  for (const Node* restorer : restorers) collector.AddRestorer(*restorer);
  return collector.Take();
}

bool HoldsCheckpointKeys(const Node& node) {
  for (const Reference* use = node.symbol->first_use; use != nullptr; use = use->next_use) {
    const Node& user = *use->user;
    if ((user.op() == "SaveV2" || user.op() == "RestoreV2") && use->is_data() &&
        use == user.references + kKeysInput) {
      return true;
    }
  }
  return false;
}

}  // namespace graphdef
