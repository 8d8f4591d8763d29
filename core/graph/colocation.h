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
  bool ignore_colocation = false;      // drop `_class`, as Grappler can
  bool ignore_user_placement = false;  // drop `device`

  bool operator==(const PlacementOptions&) const = default;
};

struct ColocationGroup {
  std::vector<const Node*> nodes;  // in file order
  Device device;                   // merged
};

struct ColocationConflict {
  const Reference* tie = nullptr;       // the edge or `_class` entry that joins the two sides
  const Node* first = nullptr;          // asks for a device on the side of the tie's user
  const Node* second = nullptr;         // asks for another on the side of its target
  std::vector<const Reference*> chain;  // the ties from `first` to `second`; empty if very long
  bool overridden = false;  // TensorFlow moves `first` to the other device, rather than refuse
};

// Groups of two or more nodes, ordered by their first.
std::vector<ColocationGroup> ColocationGroups(const Scope& scope, const PlacementOptions& options);

std::vector<ColocationConflict> ColocationConflicts(const Scope& scope,
                                                    const PlacementOptions& options,
                                                    const Interrupt& interrupt = {});

// The members of the group of `node`, nearest first and at most `limit`; itself comes first.
// Costs no more than what it returns, so it suits a hover.
std::vector<const Node*> ColocatedWith(const Node& node, const PlacementOptions& options,
                                       size_t limit);

}  // namespace graphdef
