#include "core/diff/matching.h"

#include <algorithm>
#include <bit>
#include <deque>
#include <iterator>
#include <numeric>

#include "core/diff/hashing.h"

namespace graphdef::diff {
namespace {

using Sides = std::array<const Fingerprints*, 2>;

// What two vertices must have in common to be paired.
enum class Key : uint8_t {
  kContext,
  kBothWays,
  kUpstream,
  kDownstream,
  kNearby,
  kLabel,
  kOp,
  kAny
};

// Where a step looks for them.
enum class Reach : uint8_t {
  kInputs,      // The inputs of a pair.
  kNeighbours,  // Its inputs and its users.
  kAncestors,   // A few vertices before each input, to get past what was inserted or removed.
  kEverywhere,
};

enum StepFlag : uint8_t {
  kTies = 1,  // If several vertices have the key, pair them by name, and then in order.
  // Pair a vertex with one whose upstream differs only if too few with its own upstream are left.
  kSurplus = 2,
  kNoConflict = 4,  // No input of either may be paired with another vertex than the other's input.
  kSameInputs = 8,  // All their inputs must be pairs.
  kNoLeaves = 16,   // Constants are alike too often to be paired without a neighbour.
  kOnlySinks = 32,
  kAnySlot = 64,  // An input may have moved to another position.
};

struct Step {
  Key key;
  Reach reach;
  int flags = 0;
};

// From the strongest evidence to the weakest. After each new pair, the first step is tried again.
constexpr Step kSteps[] = {
    {Key::kContext, Reach::kNeighbours},
    {Key::kBothWays, Reach::kNeighbours},
    {Key::kDownstream, Reach::kNeighbours, kSurplus},
    {Key::kUpstream, Reach::kNeighbours},
    {Key::kNearby, Reach::kNeighbours, kSurplus},
    {Key::kLabel, Reach::kNeighbours, kSurplus | kSameInputs},
    {Key::kContext, Reach::kNeighbours, kTies},
    {Key::kNearby, Reach::kAncestors, kSurplus | kNoLeaves},
    {Key::kLabel, Reach::kNeighbours, kSurplus | kNoConflict},
    {Key::kLabel, Reach::kInputs, kSurplus},
    {Key::kOp, Reach::kNeighbours, kSurplus | kNoConflict},
    {Key::kContext, Reach::kEverywhere, kTies},
    {Key::kBothWays, Reach::kNeighbours, kTies},
    {Key::kDownstream, Reach::kEverywhere, kSurplus | kNoLeaves},
    {Key::kNearby, Reach::kEverywhere, kSurplus | kNoLeaves},
    {Key::kLabel, Reach::kAncestors, kSurplus | kNoLeaves},
    {Key::kOp, Reach::kNeighbours, kSurplus},
    {Key::kAny, Reach::kInputs, kSurplus | kSameInputs},
    {Key::kDownstream, Reach::kNeighbours, kTies | kSurplus},
    {Key::kUpstream, Reach::kNeighbours, kTies},
    {Key::kBothWays, Reach::kEverywhere, kTies},
    {Key::kLabel, Reach::kNeighbours, kTies},
    {Key::kOp, Reach::kNeighbours, kTies},
    {Key::kAny, Reach::kInputs, kSameInputs},
    {Key::kAny, Reach::kNeighbours, kSameInputs | kOnlySinks},
    {Key::kUpstream, Reach::kEverywhere, kTies | kNoLeaves},
    {Key::kDownstream, Reach::kEverywhere, kTies | kNoLeaves},
    {Key::kUpstream, Reach::kInputs, kTies | kAnySlot},
};
constexpr size_t kStepCount = std::size(kSteps);
constexpr size_t kMostAncestors = 24;
constexpr size_t kFewestForBuckets = 64;
constexpr size_t kEntriesPerBucket = 16;

// Numbers the distinct hashes of both graphs from 0.
struct Classes {
  std::array<std::vector<uint32_t>, 2> of;
  std::vector<std::array<uint32_t, 2>> sizes;  // How many vertices of each graph a class has.
  std::vector<uint32_t> old_member;

  template <typename HashOf>
  Classes(const Sides& sides, const HashOf& hash_of) {
    const size_t total = size_t{sides[0]->size()} + sides[1]->size();
    std::vector<uint32_t> table(std::bit_ceil(total + total / 2 + 1), kNoVertex);
    const size_t mask = table.size() - 1;
    std::vector<uint64_t> hashes;
    for (const int side : {0, 1}) {
      const uint32_t count = sides[side]->size();
      of[side].reserve(count);
      for (uint32_t vertex = 0; vertex < count; ++vertex) {
        __builtin_prefetch(&table[hash_of(*sides[side], std::min(vertex + 16, count - 1)) & mask]);
        const uint64_t hash = hash_of(*sides[side], vertex);
        size_t slot = hash & mask;
        while (table[slot] != kNoVertex && hashes[table[slot]] != hash) slot = (slot + 1) & mask;
        if (table[slot] == kNoVertex) {
          table[slot] = hashes.size();
          hashes.push_back(hash);
          sizes.push_back({0, 0});
          old_member.push_back(vertex);
        }
        of[side].push_back(table[slot]);
        ++sizes[table[slot]][side];
      }
    }
  }

  // Returns the pairs that are alone in their class.
  std::vector<VertexPair> UniquePairs() const {
    std::vector<VertexPair> pairs;
    for (uint32_t vertex = 0; vertex < of[1].size(); ++vertex) {
      const uint32_t id = of[1][vertex];
      if (sizes[id][0] == 1 && sizes[id][1] == 1) pairs.emplace_back(old_member[id], vertex);
    }
    return pairs;
  }
};

class Matcher {
 public:
  Matcher(const Sides& sides, const Classes& upstream, const Interrupt& interrupt)
      : sides_(sides), upstream_(upstream), unpaired_(upstream.sizes), interrupt_(interrupt) {
    for (const int side : {0, 1}) partner_[side].assign(sides[side]->size(), kNoVertex);
  }

  Matching Run(const std::vector<VertexPair>& anchors, const std::vector<VertexPair>& namesakes) {
    for (const auto& [a, b] : anchors) Pair(a, b);
    for (const auto& [a, b] : namesakes) Pair(a, b);
    for (const auto& [a, b] : upstream_.UniquePairs()) {
      if (!IsLeaf(0, a) || sides_[0]->is_weight[a]) Pair(a, b);
    }
    for (size_t step = 0; step < kStepCount;) step = Advance(step) ? 0 : step + 1;
    return std::move(partner_);
  }

 private:
  struct Entry {
    uint64_t key;
    uint32_t side;
    uint32_t vertex;

    auto operator<=>(const Entry&) const = default;
  };

  struct Work {
    size_t next_pair = 0;
    std::vector<VertexPair> pairs;  // Their neighbours have not been tried in this step.
    std::deque<VertexPair> candidates;
    std::vector<std::array<std::vector<uint32_t>, 2>> ties;
    bool has_searched_everywhere = false;
  };

  bool IsFree(int side, uint32_t vertex) const { return partner_[side][vertex] == kNoVertex; }
  const Dataflow& Flow(int side) const { return *sides_[side]->flow; }
  bool IsLeaf(int side, uint32_t vertex) const {
    return Flow(side).vertices[vertex].data_count == 0;
  }

  bool Pair(uint32_t a, uint32_t b) {
    if (!IsFree(0, a) || !IsFree(1, b) || Flow(0).vertices[a].role != Flow(1).vertices[b].role)
      return false;
    partner_[0][a] = b;
    partner_[1][b] = a;
    --unpaired_[upstream_.of[0][a]][0];
    --unpaired_[upstream_.of[1][b]][1];
    work_[0].pairs.emplace_back(a, b);
    return true;
  }

  bool Allows(int flags, uint32_t a, uint32_t b) const {
    const uint32_t class_a = upstream_.of[0][a];
    const uint32_t class_b = upstream_.of[1][b];
    if ((flags & kSurplus) != 0 && class_a != class_b &&
        (unpaired_[class_a][0] <= unpaired_[class_a][1] ||
         unpaired_[class_b][1] <= unpaired_[class_b][0])) {
      return false;
    }
    if ((flags & (kNoConflict | kSameInputs)) == 0) return true;
    return std::ranges::equal(Flow(0).DataOf(a), Flow(1).DataOf(b), [&](Edge x, Edge y) {
      return partner_[0][x.from] == y.from ||
             ((flags & kSameInputs) == 0 && IsFree(0, x.from) && IsFree(1, y.from));
    });
  }

  // Makes at most one pair, because what follows from it may decide a tie. Returns whether it did.
  bool Advance(size_t index) {
    const Step& step = kSteps[index];
    Work& work = work_[index];
    while (true) {
      interrupt_.Poll();
      if (!work.candidates.empty()) {
        const auto [a, b] = work.candidates.front();
        work.candidates.pop_front();
        if (IsFree(0, a) && IsFree(1, b) && Allows(step.flags, a, b) && Pair(a, b)) return true;
      } else if (!work.ties.empty()) {
        TakeFromTie(work);
      } else if (step.reach == Reach::kEverywhere && !work.has_searched_everywhere) {
        work.has_searched_everywhere = true;
        entries_.clear();
        for (const int side : {0, 1}) {
          for (uint32_t i = 0; i < sides_[side]->size(); ++i) AddEntry(step, side, i, 0);
        }
        FindCandidates(step, work);
      } else if (work.next_pair < work.pairs.size()) {
        const VertexPair pair = work.pairs[work.next_pair++];
        if (!HasFreeNeighbour(0, pair.first) || !HasFreeNeighbour(1, pair.second)) continue;
        if (index + 1 < kStepCount) work_[index + 1].pairs.push_back(pair);
        if (step.reach == Reach::kEverywhere) continue;
        ListNeighbours(step, pair);
        FindCandidates(step, work);
      } else {
        return false;
      }
    }
  }

  void TakeFromTie(Work& work) const {
    auto& tie = work.ties.back();
    for (const int side : {0, 1}) {
      while (!tie[side].empty() && !IsFree(side, tie[side].back())) tie[side].pop_back();
    }
    if (tie[0].empty() || tie[1].empty()) return work.ties.pop_back();
    work.candidates.emplace_back(tie[0].back(), tie[1].back());
    for (const int side : {0, 1}) tie[side].pop_back();
  }

  bool HasFreeNeighbour(int side, uint32_t vertex) const {
    return std::ranges::any_of(Flow(side).EdgesOf(vertex),
                               [&](const Edge& edge) { return IsFree(side, edge.from); }) ||
           std::ranges::any_of(sides_[side]->UsesOf(vertex),
                               [&](const Use& use) { return IsFree(side, use.user); });
  }

  uint64_t KeyOf(Key key, int side, uint32_t vertex) const {
    const Fingerprints& prints = *sides_[side];
    switch (key) {
      case Key::kContext:
        return prints.context[vertex];
      case Key::kBothWays:
        return Mix(prints.upstream[vertex], prints.downstream[vertex]);
      case Key::kUpstream:
        return prints.upstream[vertex];
      case Key::kDownstream:
        return prints.downstream[vertex];
      case Key::kNearby:
        return prints.nearby[vertex];
      case Key::kLabel:
        return prints.label[vertex];
      case Key::kOp:
        return prints.op[vertex];
      case Key::kAny:
        break;
    }
    return 0;
  }

  // `relation` says how the vertex is connected to the pair.
  void AddEntry(const Step& step, int side, uint32_t vertex, uint64_t relation) {
    if (!IsFree(side, vertex) || ((step.flags & kNoLeaves) != 0 && IsLeaf(side, vertex))) return;
    if ((step.flags & kOnlySinks) != 0 && !sides_[side]->UsesOf(vertex).empty()) return;
    entries_.push_back(
        {Mix(KeyOf(step.key, side, vertex), relation), static_cast<uint32_t>(side), vertex});
  }

  void AddAncestors(const Step& step, int side, uint32_t start, uint64_t relation) {
    if (!IsFree(side, start)) return;
    std::vector<uint32_t> found = {start};
    for (size_t i = 0; i < found.size(); ++i) {
      AddEntry(step, side, found[i], relation);
      const std::span<const Edge> inputs = Flow(side).DataOf(found[i]);
      for (const Edge& edge : inputs.first(std::min(inputs.size(), kMostAncestors))) {
        if (found.size() < kMostAncestors && IsFree(side, edge.from) &&
            std::ranges::count(found, edge.from) == 0) {
          found.push_back(edge.from);
        }
      }
    }
  }

  void ListNeighbours(const Step& step, VertexPair pair) {
    entries_.clear();
    // If an input was added or removed, the positions of the others say nothing.
    const bool by_slot = (step.flags & kAnySlot) == 0 &&
                         Flow(0).DataOf(pair.first).size() == Flow(1).DataOf(pair.second).size();
    for (const int side : {0, 1}) {
      const uint32_t vertex = side == 0 ? pair.first : pair.second;
      const std::span<const Edge> edges = Flow(side).EdgesOf(vertex);
      for (size_t i = 0; i < edges.size(); ++i) {
        const bool is_data = i < Flow(side).vertices[vertex].data_count;
        const uint64_t relation = is_data ? (by_slot ? i : 0) : edges[i].port;
        if (step.reach != Reach::kAncestors) {
          AddEntry(step, side, edges[i].from, relation);
        } else if (is_data) {
          AddAncestors(step, side, edges[i].from, relation);
        }
      }
      if (step.reach != Reach::kNeighbours) continue;
      for (const Use& use : sides_[side]->UsesOf(vertex))
        AddEntry(step, side, use.user, Mix(use.slot, use.port));
    }
  }

  // The keys are hashes, and entries with one key are usually listed in order. So dealing a long
  // list into buckets by the first bits of the key leaves little to compare.
  void SortEntries() {
    if (entries_.size() < kFewestForBuckets) {
      std::ranges::sort(entries_);
      return;
    }
    const int bits = std::bit_width(entries_.size() / kEntriesPerBucket);
    const auto bucket_of = [&](const Entry& entry) { return entry.key >> (64 - bits); };
    std::vector<uint32_t> next((size_t{1} << bits) + 1);
    for (const Entry& entry : entries_) ++next[bucket_of(entry) + 1];
    std::partial_sum(next.begin(), next.end(), next.begin());
    dealt_.resize(entries_.size());
    for (const Entry& entry : entries_) dealt_[next[bucket_of(entry)]++] = entry;
    entries_.swap(dealt_);
    uint32_t begin = 0;
    for (const uint32_t end : next) {
      const std::span<Entry> bucket = std::span(entries_).subspan(begin, end - begin);
      if (!std::ranges::is_sorted(bucket)) std::ranges::sort(bucket);
      begin = end;
    }
  }

  void FindCandidates(const Step& step, Work& work) {
    SortEntries();
    entries_.erase(std::unique(entries_.begin(), entries_.end()), entries_.end());
    for (size_t begin = 0, end = 0; begin < entries_.size(); begin = end) {
      size_t middle = begin;
      for (; end < entries_.size() && entries_[end].key == entries_[begin].key; ++end)
        middle += entries_[end].side == 0 ? 1 : 0;
      if (middle == begin || middle == end) continue;
      if (end - begin == 2) {
        work.candidates.emplace_back(entries_[begin].vertex, entries_[middle].vertex);
      } else if ((step.flags & kTies) != 0) {
        AddTie(std::span(entries_).subspan(begin, end - begin), work);
      }
    }
  }

  void AddTie(std::span<const Entry> entries, Work& work) const {
    auto& tie = work.ties.emplace_back();
    for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry)
      tie[entry->side].push_back(entry->vertex);
    for (const auto names : {&Fingerprints::name, &Fingerprints::stem}) {
      std::vector<Entry> named(entries.begin(), entries.end());
      for (Entry& entry : named) entry.key = (sides_[entry.side]->*names)[entry.vertex];
      std::ranges::sort(named);
      for (size_t i = 1; i < named.size(); ++i) {
        if (named[i - 1].key == named[i].key && named[i - 1].side != named[i].side)
          work.candidates.emplace_back(named[i - 1].vertex, named[i].vertex);
      }
    }
  }

  const Sides sides_;
  const Classes& upstream_;
  std::vector<std::array<uint32_t, 2>> unpaired_;  // By class of `upstream_`.
  const Interrupt& interrupt_;
  Matching partner_;
  std::array<Work, kStepCount> work_;
  std::vector<Entry> entries_;
  std::vector<Entry> dealt_;  // SortEntries keeps it to reuse the memory.
};

// Estimates how much a report would have to say.
size_t CostOf(const Sides& sides, const Matching& matching) {
  size_t cost =
      std::ranges::count(matching[0], kNoVertex) + std::ranges::count(matching[1], kNoVertex);
  std::array<std::vector<Edge>, 2> edges;
  for (uint32_t a = 0; a < sides[0]->size(); ++a) {
    const uint32_t b = matching[0][a];
    if (b == kNoVertex) continue;
    if (sides[0]->label[a] != sides[1]->label[b] || sides[0]->stem[a] != sides[1]->stem[b]) ++cost;
    edges[0].clear();
    for (const Edge& edge : sides[0]->flow->EdgesOf(a))
      edges[0].push_back({matching[0][edge.from], edge.port});
    std::sort(edges[0].begin() + sides[0]->flow->vertices[a].data_count, edges[0].end());
    if (!std::ranges::equal(edges[0], sides[1]->flow->EdgesOf(b))) ++cost;
  }
  return cost;
}

}  // namespace

// Structure alone cannot tell where a run of equal layers has grown, and names alone mislead once
// their numbers have shifted. So it starts from each in turn, and keeps the shortest account.
Matching Match(const Fingerprints& before, const Fingerprints& after,
               const std::vector<VertexPair>& anchors, const Interrupt& interrupt) {
  const Sides sides = {&before, &after};
  const Classes upstream(
      sides, [](const Fingerprints& prints, uint32_t vertex) { return prints.upstream[vertex]; });
  Matching best;
  size_t least_cost = SIZE_MAX;
  const auto start_from = [&](const std::vector<VertexPair>& namesakes) {
    Matching matching = Matcher(sides, upstream, interrupt).Run(anchors, namesakes);
    const size_t cost = CostOf(sides, matching);
    if (cost >= least_cost) return;
    least_cost = cost;
    best = std::move(matching);
  };
  const std::vector<VertexPair> same_name =
      Classes(sides, [](const Fingerprints& prints, uint32_t vertex) {
        return prints.name[vertex];
      }).UniquePairs();
  if (!same_name.empty()) start_from(same_name);
  if (least_cost > 1) start_from({});
  if (least_cost > 1) {
    const std::vector<VertexPair> same_stem =
        Classes(sides, [](const Fingerprints& prints, uint32_t vertex) {
          return Mix(prints.stem[vertex] + prints.flow->vertices[vertex].call_path,
                     prints.op[vertex]);
        }).UniquePairs();
    const auto is_new = [&](VertexPair pair) { return best[0][pair.first] != pair.second; };
    if (std::ranges::any_of(same_stem, is_new)) start_from(same_stem);
  }
  return best;
}

}  // namespace graphdef::diff
