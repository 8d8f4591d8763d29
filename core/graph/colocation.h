// The groups of nodes that TensorFlow's placer keeps on one device.
#pragma once

#include <cstdint>
#include <vector>

#include "core/graph/device.h"
#include "core/graph/scope.h"
#include "core/support/interrupt.h"

namespace graphdef {

struct PlacementOptions {
  bool soft_placement = false;
  bool ignore_colocation = false;      // Ignore `_class` attrs, as Grappler optionally does.
  bool ignore_user_placement = false;  // Ignore the nodes' `device` fields.

  bool operator==(const PlacementOptions&) const = default;
};

struct ColocationGroup {
  std::vector<const Node*> nodes;  // In file order.
  Device device;                   // The members' requested devices, merged.
};

struct ColocationConflict {
  // The edge or `_class` entry that joins two groups with incompatible devices.
  const Reference* tie = nullptr;
  const Node* first = nullptr;  // The node that requests a device in the group of `tie->user`.
  // The node that requests a conflicting device in the group of `tie->target()`.
  const Node* second = nullptr;
  // The edges and `_class` entries that connect `first` to `second`. Empty if the path is very
  // long.
  std::vector<const Reference*> chain;
  // TensorFlow moves `first` to the other device instead of rejecting the graph.
  bool overridden = false;
};

// Returns the groups of two or more nodes, ordered by the position of their first node.
std::vector<ColocationGroup> ColocationGroups(const Scope& scope, const PlacementOptions& options);

std::vector<ColocationConflict> ColocationConflicts(const Scope& scope,
                                                    const PlacementOptions& options,
                                                    const Interrupt& interrupt = {});

// Returns up to `limit` members of the colocation group of `node` in breadth-first order, starting
// with `node`. It visits only the neighbours of those members, so it is fast enough for a hover.
std::vector<const Node*> ColocatedWith(const Node& node, const PlacementOptions& options,
                                       size_t limit);

}  // namespace graphdef
