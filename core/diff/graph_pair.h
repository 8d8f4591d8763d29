// Two graphs, inlined and matched, from which the changes of each area are read.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/analysis/analysis.h"
#include "core/diff/matching.h"
#include "core/diff/signatures.h"
#include "core/graph/endpoints.h"
#include "core/support/parallel.h"

namespace graphdef::diff {

inline constexpr int kOld = 0;
inline constexpr int kNew = 1;

// What a change of the signature has already said about a vertex.
enum class Told : uint8_t { kNothing, kName, kNameAndType, kEverything };

struct Side {
  Side(const Analysis& owner, const Graph& compared, const Interrupt& interrupt);

  const Analysis& analysis;
  const Graph& graph;
  AttrHasher hasher;
  ModelWeights weights;
  std::map<std::string, Signature> signatures;
  std::vector<SavedFunction> functions;  // Only of a model that has no signature.
  std::vector<Endpoint> loader_ops;
  bool is_whole = false;  // Nothing says what the graph is for, so every node is compared.
  std::vector<Root> roots;
  std::vector<std::pair<const Node*, uint64_t>> inputs;  // Each with what Root::key is to a root.
  std::unordered_map<const Node*, std::string_view> input_keys;
  Dataflow flow;
  Fingerprints prints;
  std::vector<uint64_t> values;  // By vertex, the hash of a weight's elements, or 0.
  std::vector<uint32_t> partner;
  std::vector<Told> told;

  // Whether TensorFlow 2 exported it. The names of its nodes are then generated, but for scopes.
  bool is_traced() const {
    return graph.meta_graph != nullptr && graph.meta_graph->object_graph != nullptr;
  }
  uint32_t VertexOf(const Node* node) const {
    return node != nullptr ? flow.top_level[node->position] : kNoVertex;
  }
};

class GraphPair {
 public:
  GraphPair(const Analysis& before, const Graph& old_graph, const Analysis& after,
            const Graph& new_graph, const Interrupt& interrupt);

  Side& operator[](int side) { return *sides_[side]; }
  // The keys of the signatures that correspond: the old one and the new one.
  const std::vector<std::array<std::string, 2>>& signatures() const { return signatures_; }
  const Interrupt& interrupt() const { return interrupt_; }

  // Calls `work(side, interrupt)` for both sides at once.
  template <typename Work>
  void ForBoth(const Work& work) const {
    RunBoth(/*in_parallel=*/true, [&] { work(kNew, interrupt_); },
            [&] { work(kOld, Interrupt()); });
  }

 private:
  void PairSignatures();
  void ListRoots(int index);
  void BuildDataflows();
  std::vector<VertexPair> Anchors() const;

  std::array<std::unique_ptr<Side>, 2> sides_;
  std::vector<std::array<std::string, 2>> signatures_;
  const Interrupt& interrupt_;
};

}  // namespace graphdef::diff
