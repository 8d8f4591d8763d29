// The vertices that only one graph has, and the edges that differ. Unpaired vertices that touch are
// one change, together with the edges that lead into and out of them.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "core/diff/areas.h"
#include "core/diff/names.h"
#include "core/graph/model.h"
#include "core/text/quote.h"

namespace graphdef::diff {
namespace {

constexpr size_t kMostNamedNeighbours = 3;

using EdgeLists = std::array<std::vector<Edge>, 2>;

// What one side of a group of unpaired vertices consists of.
struct Members {
  std::vector<uint32_t> vertices;
  uint32_t last = kNoVertex;  // The one that a paired vertex reads, if there is one.
};

struct Group {
  std::array<Members, 2> sides;
  std::vector<uint32_t> users;  // Paired vertices, of the old graph, whose inputs it changes.
};

std::string ListOf(const Side& side, std::span<const Edge> tensors) {
  std::vector<std::string> names;
  std::unordered_set<std::string> seen;
  for (const Edge& tensor : tensors) {
    if (std::string name = Describe(side, tensor); seen.insert(name).second)
      names.push_back(std::move(name));
  }
  return Joined(names, ", ", kMostNamedNeighbours);
}

class StructureComparer {
 public:
  StructureComparer(GraphPair& pair, std::vector<Change>& changes)
      : pair_(pair), old_count_(pair[kOld].partner.size()), changes_(changes) {
    parent_.resize(old_count_ + pair[kNew].partner.size());
    std::iota(parent_.begin(), parent_.end(), 0);
  }

  void Run() {
    for (const int side : {kOld, kNew}) JoinLoneVertices(side);
    for (uint32_t vertex = 0; vertex < old_count_; ++vertex) {
      pair_.interrupt().Poll();
      if (pair_[kOld].partner[vertex] != kNoVertex) CompareEdges(vertex);
    }
    for (const Group& group : Groups()) TellGroup(group);
    for (const auto& [text, users] : rewired_) TellRewiring(text, users);
  }

 private:
  // Whether only this graph has the vertex, and the signature's changes have not said so.
  bool IsLone(int side, uint32_t vertex) const {
    const Side& graph = pair_[side];
    return graph.partner[vertex] == kNoVertex && graph.told[vertex] != Told::kEverything &&
           graph.flow.vertices[vertex].role != Role::kOutput &&
           graph.flow.vertices[vertex].role != Role::kUndefined;
  }

  uint32_t Find(int side, uint32_t vertex) {
    uint32_t id = side == kOld ? vertex : old_count_ + vertex;
    while (parent_[id] != id) id = parent_[id] = parent_[parent_[id]];
    return id;
  }

  void JoinLoneVertices(int side) {
    const Dataflow& flow = pair_[side].flow;
    std::unordered_map<const void*, uint32_t> copies;
    const auto join = [&](uint32_t a, uint32_t b) { parent_[Find(side, a)] = Find(side, b); };
    for (uint32_t vertex = 0; vertex < flow.vertices.size(); ++vertex) {
      if (!IsLone(side, vertex)) continue;
      for (const Edge& edge : flow.EdgesOf(vertex)) {
        if (IsLone(side, edge.from)) join(vertex, edge.from);
      }
      const Vertex& lone = flow.vertices[vertex];
      const void* origin =
          lone.node != nullptr ? static_cast<const void*>(lone.node) : lone.function;
      join(vertex, copies.try_emplace(origin, vertex).first->second);
    }
  }

  Edge Translated(Edge old_edge) const {
    return {pair_[kOld].partner[old_edge.from], old_edge.port};
  }

  // Makes the difference part of a group, if it involves a lone vertex. Returns whether it did.
  bool Attribute(const EdgeLists& edges, uint32_t user, bool joins) {
    std::optional<uint32_t> group;
    for (const int side : {kOld, kNew}) {
      for (const Edge& edge : edges[side]) {
        if (!IsLone(side, edge.from)) continue;
        if (group && joins) parent_[Find(side, edge.from)] = *group;
        group = Find(side, edge.from);
        if (joins) exits_.push_back({side, edge.from, user});
      }
    }
    return group.has_value();
  }

  // Returns the edges that only one of the two lists has.
  EdgeLists Unshared(std::span<const Edge> olds, std::span<const Edge> news) const {
    std::multiset<Edge> rest(news.begin(), news.end());
    EdgeLists lists;
    for (const Edge& edge : olds) {
      if (const auto found = rest.find(Translated(edge)); found != rest.end()) {
        rest.erase(found);
      } else {
        lists[kOld].push_back(edge);
      }
    }
    lists[kNew].assign(rest.begin(), rest.end());
    return lists;
  }

  void DescribeLists(const EdgeLists& edges, std::string_view verb,
                     std::vector<std::string>& parts) const {
    const std::string olds = ListOf(pair_[kOld], edges[kOld]);
    const std::string news = ListOf(pair_[kNew], edges[kNew]);
    if (!olds.empty() && !news.empty()) {
      parts.push_back(fmt::format("{} {} instead of {}", verb, news, olds));
    } else if (!olds.empty() || !news.empty()) {
      parts.push_back(
          fmt::format("{} {} {}", news.empty() ? "no longer" : "also", verb, olds + news));
    }
  }

  void CompareData(uint32_t user, std::span<const Edge> olds, std::span<const Edge> news,
                   std::vector<std::string>& parts) {
    if (olds.size() == news.size()) {
      EdgeLists rewired;
      for (size_t i = 0; i < olds.size(); ++i) {
        if (Translated(olds[i]) == news[i] || Attribute({{{olds[i]}, {news[i]}}}, user, true))
          continue;
        rewired[kOld].push_back(olds[i]);
        rewired[kNew].push_back(news[i]);
      }
      if (!rewired[kOld].empty() && Unshared(rewired[kOld], rewired[kNew])[kOld].empty())
        return parts.push_back(
            fmt::format("reads {} in another order", ListOf(pair_[kNew], rewired[kNew])));
      return DescribeLists(rewired, "reads", parts);
    }
    const EdgeLists unshared = Unshared(olds, news);
    if (!Attribute(unshared, user, true)) DescribeLists(unshared, "reads", parts);
  }

  void CompareEdges(uint32_t a) {
    const uint32_t b = pair_[kOld].partner[a];
    const std::span<const Edge> olds = pair_[kOld].flow.EdgesOf(a);
    const std::span<const Edge> news = pair_[kNew].flow.EdgesOf(b);
    if (std::ranges::equal(olds, news, {}, [&](Edge edge) { return Translated(edge); })) return;
    const size_t old_data = pair_[kOld].flow.vertices[a].data_count;
    const size_t new_data = pair_[kNew].flow.vertices[b].data_count;
    std::vector<std::string> parts;
    CompareData(a, olds.first(old_data), news.first(new_data), parts);
    const EdgeLists unshared = Unshared(olds.subspan(old_data), news.subspan(new_data));
    for (const uint32_t port : {Edge::kControl, Edge::kColocation}) {
      EdgeLists edges = unshared;
      for (std::vector<Edge>& list : edges)
        std::erase_if(list, [&](Edge edge) { return edge.port != port; });
      // An `init` waits for every new variable, and that does not make them one change.
      if (!Attribute(edges, a, edges[kOld].size() <= 1 && edges[kNew].size() <= 1))
        DescribeLists(edges, port == Edge::kControl ? "waits for" : "is placed with", parts);
    }
    if (parts.empty()) return;
    const auto [found, is_new] =
        rewiring_by_text_.try_emplace(Joined(parts, "; "), rewired_.size());
    if (is_new) rewired_.emplace_back(found->first, std::vector<uint32_t>());
    rewired_[found->second].second.push_back(a);
  }

  std::vector<Group> Groups() {
    std::vector<Group> groups;
    std::unordered_map<uint32_t, size_t> index_of;
    const auto group_of = [&](int side, uint32_t vertex) -> Group& {
      const auto [found, is_new] = index_of.try_emplace(Find(side, vertex), groups.size());
      return is_new ? groups.emplace_back() : groups[found->second];
    };
    for (const int side : {kNew, kOld}) {
      for (uint32_t vertex = 0; vertex < pair_[side].partner.size(); ++vertex) {
        if (IsLone(side, vertex)) group_of(side, vertex).sides[side].vertices.push_back(vertex);
      }
    }
    for (const Exit& exit : exits_) {
      Group& group = group_of(exit.side, exit.vertex);
      group.users.push_back(exit.user);
      if (group.sides[exit.side].last == kNoVertex) group.sides[exit.side].last = exit.vertex;
    }
    return groups;
  }

  // Returns the vertex that stands for the others: the last one that computes something.
  uint32_t LeadOf(int side, const Members& members) const {
    const Dataflow& flow = pair_[side].flow;
    return std::ranges::max(members.vertices, {}, [&](uint32_t vertex) {
      const Role role = flow.vertices[vertex].role;
      return std::tuple(role == Role::kFunction && members.last == kNoVertex, role == Role::kNode,
                        vertex == members.last, flow.vertices[vertex].data_count > 0, vertex);
    });
  }

  // Returns, for example, `"dense/Relu" (Relu) and 4 more nodes, with 2 weights`.
  std::string Summary(int side, const Members& members) const {
    const Side& graph = pair_[side];
    const uint32_t lead = LeadOf(side, members);
    const Vertex& vertex = graph.flow.vertices[lead];
    std::string text = Describe(graph, {lead});
    if (vertex.role == Role::kNode) text += fmt::format(" ({})", Printable(vertex.node->op()));
    std::unordered_set<std::string_view> names;
    int64_t weights = 0;
    for (const uint32_t member : members.vertices) {
      if (graph.flow.vertices[member].role == Role::kNode &&
          names.insert(graph.flow.vertices[member].name).second && graph.prints.is_weight[member])
        ++weights;
    }
    names.erase(vertex.name);
    if (names.empty()) return text;
    text += " and " + Counted(std::ssize(names), "more node");
    return weights > 0 ? fmt::format("{} with {}", text, Counted(weights, "weight")) : text;
  }

  // Returns the paired tensors that the members read.
  std::vector<Edge> InputsOf(int side, const Members& members) const {
    std::vector<Edge> inputs;
    for (const uint32_t member : members.vertices) {
      for (const Edge& edge : pair_[side].flow.DataOf(member)) {
        if (!IsLone(side, edge.from)) inputs.push_back(edge);
      }
    }
    return inputs;
  }

  std::optional<Place> PlaceOfMembers(int side, const Group& group) const {
    const Side& graph = pair_[side];
    const Members& members = group.sides[side];
    if (members.vertices.empty()) {
      const std::vector<Edge> inputs = InputsOf(1 - side, group.sides[1 - side]);
      uint32_t near = inputs.empty() ? kNoVertex : pair_[1 - side].partner[inputs[0].from];
      if (!group.users.empty())
        near = side == kOld ? group.users[0] : pair_[kOld].partner[group.users[0]];
      std::optional<Place> place = near != kNoVertex ? PlaceOf(graph, near) : std::nullopt;
      if (place) place->nodes.clear();
      return place;
    }
    std::optional<Place> place = PlaceOf(graph, LeadOf(side, members));
    for (const uint32_t member : members.vertices) {
      const Vertex& vertex = graph.flow.vertices[member];
      if (place && place->nodes.size() < kMostListedNodes && vertex.role == Role::kNode)
        place->nodes.push_back(NameOf(*vertex.node));
    }
    return place;
  }

  void TellGroup(const Group& group) {
    const bool has_old = !group.sides[kOld].vertices.empty();
    const bool has_new = !group.sides[kNew].vertices.empty();
    const int side = has_new ? kNew : kOld;
    const Members& members = group.sides[side];
    const std::string_view name = pair_[side].flow.vertices[LeadOf(side, members)].name;
    Change change{.area = Area::kGraph,
                  .kind = !has_new  ? "removed"
                          : has_old ? "replaced"
                                    : "added",
                  .layer = std::string(NameScopeOf(name)),
                  .old_place = PlaceOfMembers(kOld, group),
                  .new_place = PlaceOfMembers(kNew, group)};
    change.message = fmt::format("{} ", change.kind);
    if (has_old && has_new) change.message += Summary(kOld, group.sides[kOld]) + " by ";
    change.message += Summary(side, members);
    std::vector<Edge> users;
    users.reserve(group.users.size());
    for (const uint32_t user : group.users)
      users.push_back({side == kOld ? user : pair_[kOld].partner[user]});
    const std::string inputs = ListOf(pair_[side], InputsOf(side, members));
    if (!inputs.empty()) change.message += ", after " + inputs;
    if (!users.empty()) change.message += ", before " + ListOf(pair_[side], users);
    changes_.push_back(std::move(change));
  }

  void TellRewiring(const std::string& text, const std::vector<uint32_t>& users) {
    const Side& before = pair_[kOld];
    const Side& after = pair_[kNew];
    const uint32_t first = before.partner[users[0]];
    Change change{.area = Area::kGraph,
                  .kind = "rewired",
                  .layer = std::string(NameScopeOf(after.flow.vertices[first].name)),
                  .old_place = PlaceOf(before, users[0]),
                  .new_place = PlaceOf(after, first)};
    std::vector<Edge> partners;
    for (const uint32_t user : users) {
      partners.push_back({before.partner[user]});
      const Node* olds = before.flow.vertices[user].node;
      const Node* news = after.flow.vertices[before.partner[user]].node;
      if (partners.size() > kMostListedNodes) continue;
      if (olds != nullptr && change.old_place) change.old_place->nodes.push_back(NameOf(*olds));
      if (news != nullptr && change.new_place) change.new_place->nodes.push_back(NameOf(*news));
    }
    change.message = fmt::format("{}: {}", ListOf(after, partners), text);
    changes_.push_back(std::move(change));
  }

  struct Exit {
    int side;
    uint32_t vertex;
    uint32_t user;
  };

  GraphPair& pair_;
  const uint32_t old_count_;
  std::vector<Change>& changes_;
  std::vector<uint32_t> parent_;  // A union-find over the old vertices and then the new ones.
  std::vector<Exit> exits_;
  std::vector<std::pair<std::string, std::vector<uint32_t>>> rewired_;
  std::unordered_map<std::string, size_t> rewiring_by_text_;
};

}  // namespace

void AddStructureChanges(GraphPair& pair, std::vector<Change>& changes) {
  StructureComparer(pair, changes).Run();
}

}  // namespace graphdef::diff
