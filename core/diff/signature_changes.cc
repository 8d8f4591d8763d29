// What a client sees. For a graph without signatures, that is its placeholders and its outputs.
#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "core/diff/areas.h"
#include "core/diff/names.h"
#include "core/graph/fetches.h"
#include "core/graph/name_syntax.h"
#include "core/graph/outputs.h"
#include "core/shapes/shape_inference.h"
#include "core/text/quote.h"

namespace graphdef::diff {
namespace {

using Places = std::array<std::optional<Place>, 2>;

Change SignatureChange(std::string_view kind, std::string message, bool breaks, Places places) {
  return {.area = Area::kSignature,
          .kind = kind,
          .message = std::move(message),
          .breaks_clients = breaks,
          .old_place = std::move(places[kOld]),
          .new_place = std::move(places[kNew])};
}

// A client keeps working if the new model takes all that the old one took, and returns nothing that
// the old one could not.
Change TypeChange(const std::string& subject, bool is_input, const TensorType& before,
                  const TensorType& after, Places places) {
  return SignatureChange(before.dtype != after.dtype ? "dtype" : "shape",
                         fmt::format("{}: {} -> {}", subject, ToString(before), ToString(after)),
                         !(is_input ? after.Includes(before) : before.Includes(after)),
                         std::move(places));
}

class ArgumentComparer {
 public:
  ArgumentComparer(GraphPair& pair, const std::array<const Signature*, 2>& signatures,
                   bool is_input, std::vector<Change>& changes)
      : pair_(pair), signatures_(signatures), is_input_(is_input), changes_(changes) {}

  void Run() {
    std::map<uint32_t, std::string> added;  // by vertex
    std::set<std::string> unpaired;
    for (const auto& [key, argument] : ArgumentsOf(kNew)) {
      if (ArgumentsOf(kOld).contains(key)) continue;
      unpaired.insert(key);
      if (!argument.tensors.empty()) added.emplace(VertexOf(kNew, argument, 0), key);
    }
    added.erase(kNoVertex);
    for (const auto& [key, argument] : ArgumentsOf(kOld)) {
      const uint32_t vertex = argument.tensors.empty() ? kNoVertex : VertexOf(kOld, argument, 0);
      if (ArgumentsOf(kNew).contains(key)) {
        Compare(key, key);
      } else if (const auto renamed =
                     added.extract(vertex != kNoVertex ? pair_[kOld].partner[vertex] : kNoVertex)) {
        unpaired.erase(renamed.mapped());
        Compare(key, renamed.mapped());
      } else {
        TellLone(kOld, key);
      }
    }
    for (const std::string& key : unpaired) TellLone(kNew, key);
  }

 private:
  const std::map<std::string, Argument>& ArgumentsOf(int side) const {
    return is_input_ ? signatures_[side]->inputs : signatures_[side]->outputs;
  }
  std::string Subject(const std::string& key) const {
    return fmt::format("{} {}", is_input_ ? "input" : "output", Quoted(key));
  }
  const Node* NodeOf(int side, const Argument& argument, size_t part) const {
    return FindEndpointNode(pair_[side].graph.scope, argument.tensors[part]);
  }
  uint32_t VertexOf(int side, const Argument& argument, size_t part) const {
    return is_input_ ? pair_[side].VertexOf(NodeOf(side, argument, part))
                     : pair_[side].flow.roots[argument.roots[part]];
  }

  // Clients address an argument by its key, so the name of its node does not matter.
  void MarkTold(int side, const Argument& argument, Told told) const {
    for (size_t i = 0; i < argument.tensors.size(); ++i) {
      const uint32_t vertex = VertexOf(side, argument, i);
      if (vertex == kNoVertex || (is_input_ && !IsInputOp(NodeOf(side, argument, i)->op())))
        continue;
      pair_[side].told[vertex] = std::max(pair_[side].told[vertex], told);
    }
  }

  void TellLone(int side, const std::string& key) {
    const Argument& argument = ArgumentsOf(side).at(key);
    MarkTold(side, argument, Told::kEverything);
    Places places;
    places[side] = {argument.span};
    places[1 - side] = {signatures_[1 - side]->span};
    const std::string_view kind = side == kOld ? "removed" : "added";
    changes_.push_back(SignatureChange(
        kind, fmt::format("{} {} {}", kind, Subject(key), ToString(argument.type)),
        side == kOld || (is_input_ && argument.default_hash == 0), std::move(places)));
  }

  bool FeedsSameTensors(const Argument& before, const Argument& after) const {
    for (size_t i = 0; i < std::min(before.tensors.size(), after.tensors.size()); ++i) {
      const uint32_t vertex = VertexOf(kOld, before, i);
      const auto port = [&](const Argument& argument) {
        return std::max(ParseInput(argument.tensors[i], /*in_function=*/false).index, 0);
      };
      if ((vertex != kNoVertex ? pair_[kOld].partner[vertex] : vertex) !=
              VertexOf(kNew, after, i) ||
          port(before) != port(after)) {
        return false;
      }
    }
    return before.tensors.size() == after.tensors.size();
  }

  void Compare(const std::string& old_key, const std::string& key) {
    const Argument& before = ArgumentsOf(kOld).at(old_key);
    const Argument& after = ArgumentsOf(kNew).at(key);
    const Places places = {Place{before.span}, Place{after.span}};
    MarkTold(kOld, before, before.type != after.type ? Told::kNameAndType : Told::kName);
    if (old_key != key) {
      changes_.push_back(SignatureChange(
          "renamed", fmt::format("renamed {} to {}", Subject(old_key), Quoted(key)), true, places));
    }
    if (before.type != after.type) {
      changes_.push_back(TypeChange(Subject(key), is_input_, before.type, after.type, places));
    } else if (is_input_ ? !FeedsSameTensors(before, after)
                         : before.tensors.size() != after.tensors.size()) {
      changes_.push_back(SignatureChange(
          "rewired",
          fmt::format("{} is {} instead of {}", Subject(key), Quoted(Joined(after.tensors)),
                      Quoted(Joined(before.tensors))),
          before.tensors.size() != after.tensors.size(), places));
    }
    if (is_input_ && before.default_hash != after.default_hash) {
      const bool is_lost = after.default_hash == 0;
      changes_.push_back(SignatureChange(
          "default", Subject(key) + (is_lost ? " has lost its default" : " has a new default"),
          is_lost, places));
    }
  }

  GraphPair& pair_;
  std::array<const Signature*, 2> signatures_;
  bool is_input_;
  std::vector<Change>& changes_;
};

void CompareSignatures(GraphPair& pair, std::vector<Change>& changes) {
  std::array<std::set<std::string>, 2> paired;
  // Keras exports each signature under two keys.
  std::map<std::string, std::pair<size_t, std::vector<std::string>>> keys_by_message;
  for (const auto& keys : pair.signatures()) {
    const Signature& before = pair[kOld].signatures.at(keys[kOld]);
    const Signature& after = pair[kNew].signatures.at(keys[kNew]);
    const Places places = {Place{before.span}, Place{after.span}};
    for (const int side : {kOld, kNew}) paired[side].insert(keys[side]);
    if (keys[kOld] != keys[kNew]) {
      changes.push_back(SignatureChange(
          "renamed",
          fmt::format("renamed signature {} to {}", Quoted(keys[kOld]), Quoted(keys[kNew])), true,
          places));
    }
    std::vector<Change> found;
    if (before.method != after.method) {
      found.push_back(SignatureChange(
          "method", fmt::format("method {} -> {}", Quoted(before.method), Quoted(after.method)),
          true, places));
    }
    for (const bool is_input : {true, false})
      ArgumentComparer(pair, {&before, &after}, is_input, found).Run();
    for (Change& change : found) {
      const auto [entry, is_new] = keys_by_message.insert({change.message, {changes.size(), {}}});
      entry->second.second.push_back(Quoted(keys[kNew]));
      if (is_new) changes.push_back(std::move(change));
    }
  }
  for (const auto& [message, use] : keys_by_message)
    changes[use.first].message += ", in " + Joined(use.second, " and ");
  for (const int side : {kOld, kNew}) {
    for (const auto& [key, signature] : pair[side].signatures) {
      if (paired[side].contains(key)) continue;
      const std::string_view kind = side == kOld ? "removed" : "added";
      Places places;
      places[side] = {signature.span};
      changes.push_back(SignatureChange(kind, fmt::format("{} signature {}", kind, Quoted(key)),
                                        side == kOld, std::move(places)));
    }
  }
}

// Clients of a bare graph feed and fetch its nodes by name.
class InterfaceComparer {
 public:
  InterfaceComparer(GraphPair& pair, std::vector<Change>& changes)
      : pair_(pair), old_(pair[kOld]), new_(pair[kNew]), changes_(changes) {}

  void Run() {
    for (const int side : {kOld, kNew}) {
      for (const Node* node : pair_[side].graph.scope.nodes) {
        const uint32_t vertex = pair_[side].VertexOf(node);
        if (vertex == kNoVertex || !node->op().starts_with("Placeholder")) continue;
        if (pair_[side].partner[vertex] == kNoVertex) {
          TellLoneInput(side, vertex);
        } else if (side == kOld) {
          CompareInput(vertex);
        }
      }
    }
    CompareOutputs();
    TellRenames();
  }

 private:
  Places PlacesOf(uint32_t vertex) const {
    return {PlaceOf(old_, vertex), PlaceOf(new_, old_.partner[vertex])};
  }
  const Node* NewNode(uint32_t vertex) const {
    const uint32_t partner = old_.partner[vertex];
    const Node* node = partner != kNoVertex ? new_.flow.vertices[partner].node : nullptr;
    return node != nullptr && node->scope->function == nullptr ? node : nullptr;
  }
  static TensorType TypeOfInput(const Node& node) {
    const Shape* shape = node.type->ShapeAttr("shape");
    return TensorTypeOf(node.type->Type("dtype"), shape != nullptr ? *shape : Shape());
  }

  void TellLoneInput(int side, uint32_t vertex) {
    const Node& node = *pair_[side].flow.vertices[vertex].node;
    if (node.op() == "PlaceholderWithDefault" && side == kNew) return;
    pair_[side].told[vertex] = Told::kEverything;
    const std::string_view kind = side == kOld ? "removed" : "added";
    Places places;
    places[side] = PlaceOf(node);
    changes_.push_back(SignatureChange(
        kind, fmt::format("{} input {} {}", kind, Quoted(node.name()), ToString(TypeOfInput(node))),
        side == kOld || !pair_[side].prints.UsesOf(vertex).empty(), std::move(places)));
  }

  void NoteName(uint32_t vertex, std::string_view noun) {
    if (old_.told[vertex] != Told::kNothing) return;
    old_.told[vertex] = Told::kName;
    if (old_.flow.vertices[vertex].name != NewNode(vertex)->name())
      renamed_.emplace_back(vertex, noun);
  }

  void CompareInput(uint32_t vertex) {
    const Node* after = NewNode(vertex);
    if (after == nullptr || !IsInputOp(after->op())) return;
    NoteName(vertex, "input");
    const TensorType before = TypeOfInput(*old_.flow.vertices[vertex].node);
    if (before == TypeOfInput(*after)) return;
    old_.told[vertex] = Told::kNameAndType;
    changes_.push_back(TypeChange("input " + Quoted(after->name()), /*is_input=*/true, before,
                                  TypeOfInput(*after), PlacesOf(vertex)));
  }

  void CompareOutputs() {
    std::vector<std::array<const Node*, 2>> affected;
    std::vector<const Node*> lost;
    for (const Node* node : SinksOf(old_.graph, pair_.interrupt()).outputs) {
      const uint32_t vertex = old_.VertexOf(node);
      if (vertex == kNoVertex) continue;
      const Node* after = NewNode(vertex);
      if (after != nullptr) NoteName(vertex, "output");
      if (after == nullptr) after = new_.graph.scope.FindNode(node->name());
      if (new_.VertexOf(after) == kNoVertex) {
        lost.push_back(node);
      } else if (node->type->outputs.size() > 0 && after->type->outputs.size() > 0 &&
                 old_.prints.upstream[vertex] != new_.prints.upstream[new_.VertexOf(after)]) {
        affected.push_back({node, after});
      }
    }
    if (!lost.empty()) TellLostOutputs(lost);
    if (affected.empty()) return;
    pair_.ForBoth([&](int side, const Interrupt&) { pair_[side].analysis.shapes(); });
    for (const auto& nodes : affected) {
      const auto type_in = [&](int side) {
        return TensorTypeOf(nodes[side]->type->outputs.TypeAt(0),
                            pair_[side].analysis.shapes().OutputShape(*nodes[side], 0));
      };
      if (type_in(kOld) == type_in(kNew)) continue;
      Change change =
          TypeChange("output " + Quoted(nodes[kNew]->name()), /*is_input=*/false, type_in(kOld),
                     type_in(kNew), {PlaceOf(*nodes[kOld]), PlaceOf(*nodes[kNew])});
      // An inferred shape is no promise, so one that is only better or worse known is no change.
      if (change.breaks_clients && !type_in(kNew).Includes(type_in(kOld)))
        changes_.push_back(std::move(change));
    }
  }

  void TellLostOutputs(const std::vector<const Node*>& lost) {
    std::vector<std::string> names;
    names.reserve(lost.size());
    for (const Node* node : lost) names.push_back(Quoted(node->name()));
    changes_.push_back(
        SignatureChange("removed",
                        fmt::format("{} {} can no longer be fetched",
                                    lost.size() == 1 ? "output" : "outputs", Joined(names)),
                        true, {PlaceOf(*lost[0])}));
  }

  void TellRenames() {
    const bool folds = renamed_.size() > kMostAlike;
    for (const auto& [vertex, noun] : renamed_) {
      const std::string names = fmt::format("{} to {}", Quoted(old_.flow.vertices[vertex].name),
                                            Quoted(NewNode(vertex)->name()));
      changes_.push_back(SignatureChange(
          "renamed",
          folds ? fmt::format("renamed {} inputs and outputs, such as {}", renamed_.size(), names)
                : fmt::format("renamed {} {}", noun, names),
          true, PlacesOf(vertex)));
      if (folds) return;
    }
  }

  GraphPair& pair_;
  Side& old_;
  Side& new_;
  std::vector<Change>& changes_;
  std::vector<std::pair<uint32_t, std::string_view>> renamed_;
};

}  // namespace

void AddSignatureChanges(GraphPair& pair, std::vector<Change>& changes) {
  if (pair[kOld].is_whole && pair[kNew].is_whole) return InterfaceComparer(pair, changes).Run();
  CompareSignatures(pair, changes);
}

}  // namespace graphdef::diff
