// Cycles in a directed graph of numbered vertices, found without recursion.
#pragma once

#include <cstdint>
#include <vector>

#include "core/support/interrupt.h"

namespace graphdef {

// Edges are numbered as they are added, which must be in order of their source.
class Digraph {
 public:
  void AddVertex() { first_edge_.push_back(static_cast<uint32_t>(targets_.size())); }
  void AddEdge(uint32_t target) { targets_.push_back(target); }  // from the last vertex added

  // For each strongly connected component that has a cycle, the edges of a shortest one through
  // its lowest vertex, starting there. Ordered by that vertex.
  std::vector<std::vector<uint32_t>> Cycles(const Interrupt& interrupt = {}) const;

 private:
  uint32_t EndEdge(uint32_t vertex) const;
  std::vector<uint32_t> Components(const Interrupt& interrupt) const;

  std::vector<uint32_t> first_edge_;
  std::vector<uint32_t> targets_;
};

}  // namespace graphdef
