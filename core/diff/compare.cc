#include "core/diff/compare.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>
#include <unordered_set>

#include "core/diff/areas.h"
#include "core/diff/hashing.h"
#include "core/diff/names.h"
#include "core/inspect/compatibility.h"
#include "core/text/quote.h"

namespace graphdef::diff {
namespace {

using Models = std::array<const ComparedModel*, 2>;

constexpr std::array<std::string_view, 2> kSideNames = {"old", "new"};

void AddOther(std::string_view kind, std::string message, Comparison& result) {
  result.changes.push_back({.area = Area::kOther, .kind = kind, .message = std::move(message)});
}

std::string TagsOf(const Graph& graph) {
  std::vector<std::string> tags;
  if (graph.meta_graph != nullptr) {
    for (const std::string& tag : graph.meta_graph->tags) tags.push_back(Printable(tag));
  }
  return fmt::format("[{}]", Joined(tags));
}

// Pairs the meta graphs by their tags, or else the first of each model.
std::vector<std::array<const Graph*, 2>> PairGraphs(const Models& models, Comparison& result) {
  std::array<std::map<std::string, const Graph*>, 2> by_tags;
  for (const int side : {kOld, kNew}) {
    for (const Graph* graph : models[side]->analysis->model().chosen_graphs())
      by_tags[side].emplace(TagsOf(*graph), graph);
  }
  std::vector<std::array<const Graph*, 2>> pairs;
  for (const auto& [tags, graph] : by_tags[kOld]) {
    if (by_tags[kNew].contains(tags)) pairs.push_back({graph, by_tags[kNew].at(tags)});
  }
  if (pairs.empty()) {
    pairs.push_back({models[kOld]->analysis->model().main_graph(),
                     models[kNew]->analysis->model().main_graph()});
    AddOther("tags", fmt::format("tags {} -> {}", TagsOf(*pairs[0][kOld]), TagsOf(*pairs[0][kNew])),
             result);
    result.changes.back().breaks_clients = TagsOf(*pairs[0][kOld]) != "[]";
  }
  for (const int side : {kOld, kNew}) {
    for (const auto& graphs : pairs) by_tags[side].erase(TagsOf(*graphs[side]));
    for (const auto& [tags, graph] : by_tags[side]) {
      AddOther("tags",
               fmt::format("{} the meta graph {}", side == kOld ? "removed" : "added", tags),
               result);
      result.changes.back().breaks_clients = side == kOld;
    }
  }
  return pairs;
}

struct Setting {
  std::string value = "unset";
  std::optional<Place> place;
};

// Returns the fields outside the nodes that say who wrote the graph, and who may read it.
std::map<std::string, Setting> VersionsOf(const Graph& graph) {
  std::map<std::string, Setting> versions;
  const Model& model = *graph.scope.model;
  if (graph.versions_block != nullptr) {
    const Tree tree = model.document().Parse(*graph.versions_block);
    for (const std::string_view name : {"producer", "min_consumer", "bad_consumers"}) {
      std::vector<std::string> numbers;
      for (const Field field : tree.field().children(name)) {
        if (field.Int() != 0) numbers.push_back(std::to_string(field.Int()));
      }
      if (!numbers.empty())
        versions[std::string(name)] = {Joined(numbers), Place{tree.field().Child(name).span()}};
    }
  }
  if (graph.meta_graph == nullptr) return versions;
  for (const Block* block : model.FieldsOf(*graph.meta_graph->container, "meta_info_def")) {
    const Tree tree = model.document().Parse(*block);
    for (const char* name : {"tensorflow_version", "meta_graph_version"}) {
      if (const Field field = tree.field().Child(name); !field.String().empty())
        versions[name] = {Quoted(field.String()), Place{field.span()}};
    }
  }
  return versions;
}

void CompareVersions(GraphPair& pair, Comparison& result) {
  std::array versions = {VersionsOf(pair[kOld].graph), VersionsOf(pair[kNew].graph)};
  for (const auto& [name, setting] : versions[kOld]) versions[kNew].try_emplace(name);
  for (const auto& [name, after] : versions[kNew]) {
    const Setting& before = versions[kOld][name];
    if (before.value == after.value) continue;
    AddOther("version", fmt::format("{} {} -> {}", name, before.value, after.value), result);
    result.changes.back().old_place = before.place;
    result.changes.back().new_place = after.place;
  }
}

void CompareAssets(const Models& models, Comparison& result) {
  if (models[kOld]->analysis->options().folder == nullptr ||
      models[kNew]->analysis->options().folder == nullptr) {
    return;
  }
  for (const auto& [name, hash] : models[kNew]->assets) {
    const auto old = models[kOld]->assets.find(name);
    if (old == models[kOld]->assets.end()) {
      AddOther("asset", "added " + Quoted(name), result);
    } else if (old->second != hash) {
      AddOther("asset", fmt::format("the contents of {} changed", Quoted(name)), result);
    }
  }
  for (const auto& [name, hash] : models[kOld]->assets) {
    if (!models[kNew]->assets.contains(name)) AddOther("asset", "removed " + Quoted(name), result);
  }
}

// Hashes what decides the releases that load a model: its ops, and their attrs but for tensors.
std::unordered_set<uint64_t> FeaturesOf(const Analysis& analysis) {
  std::unordered_set<uint64_t> features;
  for (const Model::TypeUse& use : analysis.model().types()) {
    if (use.nodes == 0 || use.type->callee != nullptr) continue;
    uint64_t hash = HashText(use.type->device, HashText(use.type->op_name));
    for (const Attr* attr : use.type->attrs) {
      if (attr->name.starts_with('_')) continue;
      hash = HashText(attr->name, hash);
      const AttrKind kind = attr->value.kind;
      if (kind != AttrKind::kTensor && kind != AttrKind::kShape && kind != AttrKind::kFunc &&
          !attr->name.ends_with("_name")) {
        hash = HashText(AttrValueText(attr->value).value_or(""), hash);
      }
    }
    features.insert(hash);
  }
  return features;
}

void CompareOldestReleases(GraphPair& pair, bool versions_differ, Comparison& result) {
  if (pair[kOld].analysis.dialect() != Dialect::kTensorFlow ||
      pair[kNew].analysis.dialect() != Dialect::kTensorFlow) {
    return;
  }
  std::array<std::unordered_set<uint64_t>, 2> features;
  pair.ForBoth(
      [&](int side, const Interrupt&) { features[side] = FeaturesOf(pair[side].analysis); });
  if (!versions_differ && features[kOld] == features[kNew]) return;
  std::array<std::string, 2> oldest;
  pair.ForBoth(
      [&](int side, const Interrupt&) { oldest[side] = OldestRelease(pair[side].analysis); });
  if (oldest[kOld] == oldest[kNew]) return;
  const auto shown = [&](int side) { return oldest[side].empty() ? "none" : oldest[side]; };
  AddOther(
      "release",
      fmt::format("the oldest TensorFlow that loads it: {} -> {}; `graphdef-ls inspect compat` "
                  "says why",
                  shown(kOld), shown(kNew)),
      result);
}

// Says so if the checkpoint lacks variables that are compared, or is not there at all.
void CheckVariablesAreKnown(GraphPair& pair, Comparison& result) {
  std::array<int64_t, 2> unknown = {0, 0};
  for (const int index : {kOld, kNew}) {
    const Side& side = pair[index];
    for (const RestoredTensor& tensor : side.weights.restored()) {
      const Node* variable = tensor.entry.variable;
      if (variable == nullptr || variable->scope != &side.graph.scope ||
          side.VertexOf(variable) == kNoVertex) {
        continue;
      }
      const Weight weight = side.weights.Of(tensor);
      const auto is_held = [&](const StoredTensor* part) {
        return weight.checkpoint->Holds(*part);
      };
      if (!weight.hash || !std::ranges::all_of(weight.parts, is_held)) ++unknown[index];
    }
  }
  for (const int side : {kOld, kNew}) {
    if (unknown[side] == 0) continue;
    const std::string variables =
        fmt::format("{} of the {} model", Counted(unknown[side], "variable"), kSideNames[side]);
    if (pair[side].analysis.options().folder == nullptr) {
      result.notes.push_back(fmt::format(
          "the values of {} are not compared: its checkpoint is not beside it", variables));
      continue;
    }
    std::string message = fmt::format(
        "{} cannot be read from its checkpoint; `graphdef-ls lint` on its folder says why",
        variables);
    if (unknown[1 - side] > 0) {
      result.notes.push_back(std::move(message));
    } else {
      result.changes.push_back({.area = Area::kWeights, .kind = "unreadable", .message = message});
    }
  }
}

void Deduplicate(std::optional<Place>& place) {
  if (!place) return;
  std::ranges::sort(place->nodes);
  place->nodes.erase(std::unique(place->nodes.begin(), place->nodes.end()), place->nodes.end());
}

// A function is inlined once for each call, traced once for each signature and saved once for each
// meta graph. Its change is told once.
void MergeRepeats(std::vector<Change>& changes) {
  std::map<std::tuple<Area, std::string, uint64_t>, size_t> first;
  std::vector<Change> kept;
  for (Change& change : changes) {
    const uint64_t function = change.new_place && change.area != Area::kSignature
                                  ? HashOfStem(change.new_place->name.function)
                                  : 0;
    const auto [found, is_new] =
        first.try_emplace({change.area, change.message, function}, kept.size());
    if (is_new) {
      kept.push_back(std::move(change));
      continue;
    }
    for (const auto place : {&Change::old_place, &Change::new_place}) {
      std::optional<Place>& into = kept[found->second].*place;
      if (into && change.*place)
        std::ranges::move((change.*place)->nodes, std::back_inserter(into->nodes));
    }
  }
  for (Change& change : kept) {
    Deduplicate(change.old_place);
    Deduplicate(change.new_place);
  }
  changes = std::move(kept);
}

}  // namespace

bool HasSignature(const ComparedModel& model, const std::string& key) {
  return std::ranges::any_of(model.analysis->model().chosen_graphs(), [&](const Graph* graph) {
    return SignaturesOf(*graph).contains(key);
  });
}

Comparison Compare(const ComparedModel& before, const ComparedModel& after,
                   const Interrupt& interrupt) {
  Comparison result;
  const Models models = {&before, &after};
  CompareAssets(models, result);
  const std::vector<std::array<const Graph*, 2>> graphs = PairGraphs(models, result);
  for (size_t i = 0; i < graphs.size(); ++i) {
    GraphPair pair(*before.analysis, *graphs[i][kOld], *after.analysis, *graphs[i][kNew],
                   interrupt);
    AddSignatureChanges(pair, result.changes);
    AddStructureChanges(pair, result.changes);
    AddNodeChanges(pair, result.changes);
    AddWeightChanges(pair, result.changes);
    AddCollectionChanges(pair, result.changes);
    CheckVariablesAreKnown(pair, result);
    const size_t count = result.changes.size();
    CompareVersions(pair, result);
    if (i == 0) CompareOldestReleases(pair, result.changes.size() > count, result);
  }
  MergeRepeats(result.changes);
  std::ranges::stable_sort(result.changes, {}, [](const Change& change) {
    const bool is_placed = change.area == Area::kGraph && change.new_place;
    return std::pair(change.area, is_placed ? change.new_place->span.begin : 0);
  });
  return result;
}

}  // namespace graphdef::diff
