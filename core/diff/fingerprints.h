// Hashes of each vertex together with more or less of its surroundings. None depends on the order
// of the file, and only `name` and `stem` depend on names.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/diff/dataflow.h"

namespace graphdef::diff {

struct Use {
  static constexpr uint32_t kUnordered = UINT32_MAX;

  uint32_t user = 0;
  uint32_t slot = 0;  // Which data input of the user it is, or kUnordered.
  uint32_t port = 0;
};

struct Fingerprints {
  using Hashes = std::vector<uint64_t>;

  const Dataflow* flow = nullptr;
  Hashes op;
  Hashes label;       // The op, the attrs and whatever else the vertex has apart from edges.
  Hashes nearby;      // The labels of the vertex and of those up to three inputs away.
  Hashes upstream;    // The labels of all that the vertex depends on.
  Hashes downstream;  // The labels of all that depends on it.
  Hashes context;     // Those two, and what is upstream and downstream of them in turn.
  Hashes name;
  Hashes stem;  // The name without generated numbers.
  std::vector<bool> is_weight;
  std::vector<uint32_t> first_use;
  std::vector<Use> uses;

  uint32_t size() const { return label.size(); }
  std::span<const Use> UsesOf(uint32_t vertex) const {
    return {uses.data() + first_use[vertex], uses.data() + first_use[vertex + 1]};
  }
};

// Fills in the rest from `flow` and `label`.
void DeriveFingerprints(Fingerprints& prints, const Interrupt& interrupt);

}  // namespace graphdef::diff
