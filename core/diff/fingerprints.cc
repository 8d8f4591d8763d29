#include "core/diff/fingerprints.h"

#include <numeric>
#include <utility>

#include "core/diff/hashing.h"
#include "core/diff/names.h"

namespace graphdef::diff {
namespace {

using Hashes = Fingerprints::Hashes;

constexpr int kNearbyDistance = 3;

uint32_t SlotOf(const Vertex& user, uint32_t position) {
  return position < user.data_count ? position : Use::kUnordered;
}

void ListUses(Fingerprints& prints) {
  const Dataflow& flow = *prints.flow;
  prints.first_use.assign(prints.size() + 1, 0);
  for (const Edge& edge : flow.edges) ++prints.first_use[edge.from];
  std::partial_sum(prints.first_use.begin(), prints.first_use.end(), prints.first_use.begin());
  prints.uses.resize(flow.edges.size());
  for (uint32_t user = prints.size(); user-- > 0;) {
    uint32_t position = 0;
    for (const Edge& edge : flow.EdgesOf(user)) {
      prints.uses[--prints.first_use[edge.from]] = {user, SlotOf(flow.vertices[user], position++),
                                                    edge.port};
    }
  }
}

// An edge of the graph without its cycles. `salt` stands for the slot and the port.
struct Arc {
  uint32_t from = 0;
  uint32_t to = 0;
  uint64_t salt = 0;
};

// Returns the edges so that all those into a vertex come before those out of it. It omits the back
// edges of loops, and the edges out of a vertex that is on or after any other cycle.
std::vector<Arc> SortedArcs(const Fingerprints& prints) {
  const Dataflow& flow = *prints.flow;
  std::vector<bool> is_next_iteration(prints.size());
  std::vector<bool> is_loop_variable(prints.size());
  for (uint32_t i = 0; i < prints.size(); ++i) {
    const Vertex& vertex = flow.vertices[i];
    is_loop_variable[i] = vertex.role == Role::kLoopVariable;
    is_next_iteration[i] =
        vertex.role == Role::kNode && vertex.node->type->flow == FlowRole::kNextIteration;
  }
  const auto is_forward = [&](uint32_t from, const Use& use) {
    return use.port != Edge::kColocation && !is_next_iteration[from] &&
           (use.slot != 1 || !is_loop_variable[use.user]);
  };
  std::vector<uint32_t> waiting(prints.size());
  for (uint32_t from = 0; from < prints.size(); ++from) {
    for (const Use& use : prints.UsesOf(from)) waiting[use.user] += is_forward(from, use) ? 1 : 0;
  }
  std::vector<Arc> arcs;
  arcs.reserve(flow.edges.size());
  // Going through the file in order keeps the arcs of neighbours close in memory.
  std::vector<uint32_t> ready;
  for (uint32_t next = 0; next < prints.size(); ++next) {
    if (waiting[next] == 0) ready.push_back(next);
    while (!ready.empty()) {
      const uint32_t from = ready.back();
      ready.pop_back();
      for (const Use& use : prints.UsesOf(from)) {
        if (!is_forward(from, use)) continue;
        arcs.push_back({from, use.user, Mix(use.slot, use.port)});
        if (--waiting[use.user] == 0 && use.user <= next) ready.push_back(use.user);
      }
    }
  }
  return arcs;
}

Hashes SpreadDownstream(Hashes hashes, const std::vector<Arc>& arcs) {
  for (const Arc& arc : arcs) hashes[arc.to] += Mix(hashes[arc.from], arc.salt);
  return hashes;
}

Hashes SpreadUpstream(Hashes hashes, const std::vector<Arc>& arcs) {
  for (auto arc = arcs.rbegin(); arc != arcs.rend(); ++arc)
    hashes[arc->from] += Mix(arc->salt, hashes[arc->to]);
  return hashes;
}

Hashes NearbyHashes(const Fingerprints& prints) {
  Hashes hashes = prints.label;
  Hashes wider(prints.size());
  for (int distance = 0; distance < kNearbyDistance; ++distance) {
    for (uint32_t vertex = 0; vertex < prints.size(); ++vertex) {
      uint64_t hash = prints.label[vertex];
      for (const Edge& edge : prints.flow->DataOf(vertex))
        hash = Mix(hash, hashes[edge.from] + edge.port);
      wider[vertex] = hash;
    }
    hashes.swap(wider);
  }
  return hashes;
}

}  // namespace

void DeriveFingerprints(Fingerprints& prints, const Interrupt& interrupt) {
  ListUses(prints);
  const std::vector<Arc> arcs = SortedArcs(prints);
  prints.nearby = NearbyHashes(prints);
  prints.upstream = SpreadDownstream(prints.label, arcs);
  prints.downstream = SpreadUpstream(prints.label, arcs);
  Hashes both(prints.size());
  for (uint32_t i = 0; i < prints.size(); ++i)
    both[i] = Mix(prints.upstream[i] + prints.nearby[i], prints.downstream[i]);
  prints.context = SpreadUpstream(SpreadDownstream(std::move(both), arcs), arcs);
  prints.name.reserve(prints.size());
  prints.stem.reserve(prints.size());
  for (const Vertex& vertex : prints.flow->vertices) {
    interrupt.Poll();
    const uint64_t part = Mix(vertex.call_path + static_cast<uint64_t>(vertex.role), vertex.index);
    prints.name.push_back(HashText(vertex.name, part));
    prints.stem.push_back(HashOfStem(vertex.name));
  }
}

}  // namespace graphdef::diff
