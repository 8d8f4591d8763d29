// Finds out whether a new input would close a cycle, without walking all of a large graph.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <queue>
#include <vector>

#include "core/graph/scope.h"

namespace graphdef {

// A node and the nodes that depend on it, over the edges that NodeOrder follows. The search goes
// only as far as each question needs. It is valid until the next edit.
class Dependents {
 public:
  explicit Dependents(const Node& root);

  // If the first kTrusted dependents all come after their inputs in the file, the rest are assumed
  // to do so too, and the search stops once it is past `node`.
  bool Contains(const Node& node);
  static constexpr size_t kTrusted = 10000;

 private:
  const Scope& scope_;
  std::vector<bool> found_;  // Indexed by Node::position.
  // The positions of the found nodes whose consumers have not been visited, the lowest first.
  std::priority_queue<uint32_t, std::vector<uint32_t>, std::greater<>> pending_;
  size_t visited_ = 0;
  bool is_in_file_order_ = true;
};

}  // namespace graphdef
