// Finds cycles in a directed graph of numbered vertices, without recursion.
#pragma once

#include <cstdint>
#include <vector>

#include "core/support/interrupt.h"

namespace graphdef {

// Add each vertex and then its outgoing edges. Edges are numbered in the order they are added.
class Digraph {
 public:
  void AddVertex() { first_edge_.push_back(static_cast<uint32_t>(targets_.size())); }
  // The source is the last vertex added.
  void AddEdge(uint32_t target) { targets_.push_back(target); }

  // Returns one cycle, as a list of edge numbers, for each strongly connected component that has
  // one: a shortest cycle that starts at the component's lowest vertex. Cycles are sorted by that
  // vertex.
  std::vector<std::vector<uint32_t>> Cycles(const Interrupt& interrupt = {}) const;

 private:
  uint32_t EndEdge(uint32_t vertex) const;
  std::vector<uint32_t> Components(const Interrupt& interrupt) const;

  std::vector<uint32_t> first_edge_;
  std::vector<uint32_t> targets_;
};

}  // namespace graphdef
