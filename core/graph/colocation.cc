#include "core/graph/colocation.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <set>
#include <unordered_set>

#include "core/graph/calls.h"
#include "core/graph/edges.h"

namespace graphdef {
namespace {

constexpr uint32_t kNone = UINT32_MAX;
constexpr size_t kLongestChain = 32;

bool IsDatasetOp(const NodeType& type) {
  return type.outputs.size() == 1 && type.outputs.TypeAt(0) == DataType::kVariant &&
         type.op_name.find("Dataset") != std::string_view::npos;
}

// Returns whether the op's inputs impose no colocation. The placer lets such ops take resources
// from several devices, or TensorFlow inlines them before placement.
bool IsExempt(const NodeType& type) {
  const std::string_view op = type.op_name;
  return op == "IdentityN" || op == "DeleteMultiDeviceIterator" || op == "RpcServerRegister" ||
         IsPartitionedCall(op) || type.callee != nullptr ||
         (type.has_func_attrs && (op.find("Dataset") != std::string_view::npos ||
                                  type.Bool("_lower_using_switch_merge").value_or(false)));
}

bool IsHandle(DataType type) { return IsRef(type) || type == DataType::kResource; }

// Returns whether the node has no inputs and one ref or resource output, as a variable does. The
// placer cannot override the device that such a node requests.
bool IsGenerator(const Node& node) {
  return node.input_count == 0 && node.type->outputs.size() == 1 &&
         IsHandle(node.type->outputs.TypeAt(0));
}

// Calls `visit` for each data input that forces `node` onto the same device as its producer.
template <typename Visit>
void ForEachTyingInput(const Node& node, std::vector<DataInput>& inputs, const Visit& visit) {
  if (!node.type->inputs.has_handles || node.damaged || IsExempt(*node.type)) return;
  ExpandDataInputs(node, inputs);
  for (size_t i = 0; i < inputs.size(); ++i) {
    const DataType expected = node.type->inputs.TypeAt(i);
    if (inputs[i].node == nullptr || inputs[i].type != expected) continue;
    if (IsHandle(expected) || (expected == DataType::kVariant && IsDatasetOp(*node.type) &&
                               IsDatasetOp(*inputs[i].node->type))) {
      visit(*inputs[i].reference);
    }
  }
}

// A merged device name, and for each of its five fields the node that requested the value.
struct Request {
  Device device;
  std::array<const Node*, 5> requesters{};
};

std::array<bool, 5> SetFields(const Device& d) {
  return {!d.job.empty(), d.replica >= 0, d.task >= 0, !d.type.empty(), d.id >= 0};
}

size_t FirstConflict(const Device& a, const Device& b) {
  const std::array<bool, 5> differs = {a.job != b.job, a.replica != b.replica, a.task != b.task,
                                       a.type != b.type, a.id != b.id};
  size_t field = 0;
  while (!differs[field] || !SetFields(a)[field] || !SetFields(b)[field]) ++field;
  return field;
}

std::optional<Request> Merge(const Request& a, const Request& b, bool soft) {
  const std::optional<Device> device = MergeDevices(a.device, b.device, soft);
  if (!device) return std::nullopt;
  Request merged{*device};
  for (size_t i = 0; i < merged.requesters.size(); ++i)
    merged.requesters[i] = SetFields(b.device)[i] ? b.requesters[i] : a.requesters[i];
  return merged;
}

// Builds colocation groups in the same order as TensorFlow's placer: first from data edges, then
// from `_class` entries.
class Placer {
 public:
  Placer(const Scope& scope, const PlacementOptions& options, const Interrupt& interrupt)
      : scope_(scope), options_(options), parent_(scope.nodes.size()) {
    std::iota(parent_.begin(), parent_.end(), 0);
    std::vector<DataInput> inputs;
    for (const Node* node : scope.nodes) {
      interrupt.Poll();
      ForEachTyingInput(*node, inputs, [&](const Reference& edge) { Join(edge); });
    }
    for (const Node* node : scope.nodes) {
      if (options.ignore_colocation || node->damaged) continue;
      interrupt.Poll();
      for (const Reference& entry : node->colocations()) {
        if (entry.target() != nullptr) Join(entry);
      }
    }
  }

  std::vector<ColocationGroup> Groups() {
    std::vector<ColocationGroup> groups;
    std::vector<uint32_t> group_of(parent_.size(), kNone);
    for (const Node* node : scope_.nodes) {
      const uint32_t root = Root(*node);
      const auto side = sides_.find(root);
      if (side == sides_.end()) continue;
      if (group_of[root] == kNone) {
        group_of[root] = groups.size();
        groups.push_back({.device = side->second.requested.device});
      }
      groups[group_of[root]].nodes.push_back(node);
    }
    return groups;
  }

  std::vector<ColocationConflict> Conflicts() {
    if (!conflicts_.empty()) AddChains();
    return std::move(conflicts_);
  }

 private:
  struct Side {
    Request requested;
    Request binding;
  };

  uint32_t Root(const Node& node) {
    uint32_t at = node.position;
    while (parent_[at] != at) at = parent_[at] = parent_[parent_[at]];
    return at;
  }

  Side SideOf(uint32_t root) const {
    if (const auto it = sides_.find(root); it != sides_.end()) return it->second;
    const Node& node = *scope_.nodes[root];
    Request request;
    if (!options_.ignore_user_placement && !node.damaged)
      request.device = ParseDevice(node.type->device).value_or(Device());
    request.requesters.fill(&node);
    return {request, IsGenerator(node) ? request : Request()};
  }

  void Join(const Reference& tie) {
    const uint32_t user = Root(*tie.user);
    const uint32_t target = Root(*tie.target());
    if (user == target) return;
    const Side mine = SideOf(user);
    Side joined = SideOf(target);
    const bool soft = options_.soft_placement && !tie.is_data();
    const std::optional<Request> binding = Merge(mine.binding, joined.binding, soft);
    const std::optional<Request> requested = Merge(mine.requested, joined.requested, soft);
    if (!binding || !requested) {
      if (soft) return;
      const Request Side::*which = binding ? &Side::requested : &Side::binding;
      Record(tie, mine.*which, joined.*which, binding && tie.is_data());
    }
    if (binding) joined.binding = *binding;
    if (requested) joined.requested = *requested;
    if (!requested && !MergeDevices(joined.requested.device, joined.binding.device))
      joined.requested = joined.binding;
    parent_[user] = target;
    sides_.erase(user);
    sides_[target] = joined;
    ties_.push_back(&tie);
  }

  void Record(const Reference& tie, const Request& mine, const Request& theirs, bool overridden) {
    const size_t field = FirstConflict(mine.device, theirs.device);
    const Node* first = mine.requesters[field];
    const Node* second = theirs.requesters[field];
    // Report one conflict for all the nodes that request the same device and conflict with
    // `second`.
    if (reported_.emplace(second, first->type->device, overridden).second) {
      conflicts_.push_back(
          {.tie = &tie, .first = first, .second = second, .overridden = overridden});
    }
  }

  // Fills in each conflict's `chain`. The references that merged groups form a forest, so there is
  // exactly one path between the two nodes of a conflict.
  void AddChains() {
    const auto other_end = [](const Reference& tie, const Node* node) {
      return tie.user == node ? tie.target() : tie.user;
    };
    // Pairs of node position and index in `ties_`.
    std::vector<std::pair<uint32_t, uint32_t>> ends;
    for (uint32_t i = 0; i < ties_.size(); ++i) {
      ends.emplace_back(+ties_[i]->user->position, i);
      ends.emplace_back(+ties_[i]->target()->position, i);
    }
    std::sort(ends.begin(), ends.end());
    std::vector<uint32_t> depth(parent_.size(), kNone);
    std::vector<const Reference*> up(parent_.size());
    for (ColocationConflict& conflict : conflicts_) {
      std::vector<const Node*> queue;
      if (depth[conflict.first->position] == kNone) {
        depth[conflict.first->position] = 0;
        queue.push_back(conflict.first);
      }
      for (size_t head = 0; head < queue.size(); ++head) {
        const uint32_t at = queue[head]->position;
        for (auto it = std::lower_bound(ends.begin(), ends.end(), std::pair(at, 0U));
             it != ends.end() && it->first == at; ++it) {
          const Node* next = other_end(*ties_[it->second], queue[head]);
          if (depth[next->position] != kNone) continue;
          depth[next->position] = depth[at] + 1;
          up[next->position] = ties_[it->second];
          queue.push_back(next);
        }
      }
      std::array<const Node*, 2> tips = {conflict.first, conflict.second};
      std::array<std::vector<const Reference*>, 2> halves;
      while (tips[0] != tips[1] && halves[0].size() + halves[1].size() < kLongestChain) {
        const size_t deeper = depth[tips[0]->position] >= depth[tips[1]->position] ? 0 : 1;
        halves[deeper].push_back(up[tips[deeper]->position]);
        tips[deeper] = other_end(*halves[deeper].back(), tips[deeper]);
      }
      if (tips[0] != tips[1]) continue;
      conflict.chain = halves[0];
      conflict.chain.insert(conflict.chain.end(), halves[1].rbegin(), halves[1].rend());
    }
  }

  const Scope& scope_;
  const PlacementOptions& options_;
  std::vector<uint32_t> parent_;  // The union-find forest, indexed by Node::position.
  // The devices of each group of two or more nodes, keyed by the group's root.
  std::unordered_map<uint32_t, Side> sides_;
  std::vector<const Reference*> ties_;
  std::vector<ColocationConflict> conflicts_;
  std::set<std::tuple<const Node*, std::string_view, bool>> reported_;
};

}  // namespace

std::vector<ColocationGroup> ColocationGroups(const Scope& scope, const PlacementOptions& options) {
  return Placer(scope, options, {}).Groups();
}

std::vector<ColocationConflict> ColocationConflicts(const Scope& scope,
                                                    const PlacementOptions& options,
                                                    const Interrupt& interrupt) {
  // Skip the placer unless the nodes request at least two different devices.
  std::string_view seen;
  const bool may_conflict = std::ranges::any_of(scope.nodes, [&](const Node* node) {
    interrupt.Poll();
    if (seen.empty()) seen = node->type->device;
    return !node->type->device.empty() && node->type->device != seen;
  });
  if (!may_conflict || options.ignore_user_placement) return {};
  return Placer(scope, options, interrupt).Conflicts();
}

std::vector<const Node*> ColocatedWith(const Node& node, const PlacementOptions& options,
                                       size_t limit) {
  std::vector<const Node*> group = {&node};
  std::unordered_set<const Node*> seen = {&node};
  std::vector<DataInput> inputs;
  const auto add = [&](const Node* member) {
    if (member != nullptr && group.size() < limit && seen.insert(member).second)
      group.push_back(member);
  };
  for (size_t head = 0; head < group.size() && group.size() < limit; ++head) {
    const Node& member = *group[head];
    ForEachTyingInput(member, inputs, [&](const Reference& edge) { add(edge.target()); });
    for (const Reference& entry : member.colocations()) {
      if (!options.ignore_colocation) add(entry.target());
    }
    for (const Reference* use = member.symbol->first_use; use != nullptr && group.size() < limit;
         use = use->next_use) {
      if (use->target() != &member) continue;
      if (use->kind == ReferenceKind::kColocation && !options.ignore_colocation) add(use->user);
      if (!use->is_data() || seen.contains(use->user)) continue;
      ForEachTyingInput(*use->user, inputs, [&](const Reference& edge) {
        if (&edge == use) add(use->user);
      });
    }
  }
  return group;
}

}  // namespace graphdef
