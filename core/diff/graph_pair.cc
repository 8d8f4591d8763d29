#include "core/diff/graph_pair.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "core/checkpoint/assets.h"
#include "core/diff/hashing.h"
#include "core/graph/fetches.h"
#include "core/graph/outputs.h"

namespace graphdef::diff {
namespace {

// Adds the outputs of a signature as roots, and its inputs. An argument that `other` lacks gets the
// signature's own key, so that structure decides whether it was renamed.
void AddSignature(Side& side, Signature& signature, const Signature* other, uint64_t owner) {
  const auto key_of = [&](bool is_shared, std::string_view name, size_t part) {
    return is_shared ? Mix(HashText(name, owner), part) : owner;
  };
  for (auto& [name, output] : signature.outputs) {
    const bool is_shared = other != nullptr && other->outputs.contains(name);
    for (size_t i = 0; i < output.tensors.size(); ++i) {
      output.roots.push_back(side.roots.size());
      side.roots.push_back({key_of(is_shared, name, i), owner, name, output.tensors[i]});
    }
  }
  for (const auto& [name, input] : signature.inputs) {
    const bool is_shared = other != nullptr && other->inputs.contains(name);
    for (size_t i = 0; i < input.tensors.size(); ++i) {
      const Node* node = FindEndpointNode(side.graph.scope, input.tensors[i]);
      if (node == nullptr) continue;
      side.inputs.emplace_back(node, key_of(is_shared, name, i));
      if (input.tensors.size() == 1 && IsInputOp(node->op())) side.input_keys.emplace(node, name);
    }
  }
}

uint64_t LabelOfPart(const Vertex& vertex) {
  const uint64_t role = Mix(0, static_cast<uint64_t>(vertex.role));
  if (vertex.role == Role::kUndefined) return HashText(vertex.name, role);
  if (vertex.role == Role::kArgument)
    return HashText(TypeOfArgument(vertex), Mix(role, vertex.index));
  return role;
}

void LabelVertices(Side& side, bool has_shared_signatures) {
  Fingerprints& prints = side.prints;
  const size_t count = side.flow.vertices.size();
  prints.flow = &side.flow;
  prints.op.resize(count);
  prints.label.resize(count);
  prints.is_weight.resize(count);
  side.values.resize(count);
  side.told.resize(count);
  for (size_t i = 0; i < count; ++i) {
    const Vertex& vertex = side.flow.vertices[i];
    if (vertex.role != Role::kNode) {
      prints.op[i] = Mix(0, static_cast<uint64_t>(vertex.role));
      prints.label[i] = LabelOfPart(vertex);
      continue;
    }
    prints.op[i] = HashText(ComparedOp(*vertex.node->type));
    prints.label[i] = side.hasher.LabelOf(*vertex.node);
    prints.is_weight[i] = IsWeight(*vertex.node);
    if (prints.is_weight[i])
      side.values[i] = side.weights.HashOf(*vertex.node, side.hasher).value_or(0);
  }
  for (size_t i = 0; i < side.roots.size(); ++i)
    prints.label[side.flow.roots[i]] += side.roots[i].key;
  // A loader feeds the path of an asset, whatever path the exporter left in the node.
  for (const Asset& asset : AssetsOf(side.graph)) {
    const uint32_t vertex = side.VertexOf(asset.node);
    if (vertex == kNoVertex) continue;
    prints.label[vertex] = HashText(asset.filename);
    side.told[vertex] = Told::kNameAndType;
  }
  if (!has_shared_signatures) return;
  // An input is known by its key, so that another batch size does not make all its users differ.
  for (const auto& [node, key] : side.inputs) {
    if (IsInputOp(node->op())) prints.label[side.VertexOf(node)] = 0;
  }
  for (const auto& [node, key] : side.inputs) {
    if (IsInputOp(node->op())) prints.label[side.VertexOf(node)] += key;
  }
}

// A value that both models have tells equal layers apart. One that was retrained would only hide
// that the structure is the same.
void AddSharedValuesToLabels(Side& side, const Side& other) {
  std::unordered_set<uint64_t> values;
  for (const uint64_t value : other.values) {
    if (value != 0) values.insert(value);
  }
  for (size_t i = 0; i < side.values.size(); ++i) {
    if (side.values[i] != 0 && values.contains(side.values[i]))
      side.prints.label[i] = Mix(side.prints.label[i], side.values[i]);
  }
}

}  // namespace

Side::Side(const Analysis& owner, const Graph& compared, const Interrupt& interrupt)
    : analysis(owner),
      graph(compared),
      weights(compared, owner.options().folder.get(), interrupt),
      signatures(SignaturesOf(compared)) {
  if (signatures.empty() && is_traced()) functions = SavedFunctionsOf(graph, weights);
  is_whole = signatures.empty() && !is_traced();
  const std::string& wanted = analysis.options().signature;
  std::erase_if(signatures,
                [&](const auto& entry) { return !wanted.empty() && entry.first != wanted; });
  for (Endpoint& endpoint : EndpointsAround(graph)) {
    const bool is_init = IsRunByLoader(endpoint) && endpoint.place != Endpoint::kSaver;
    if (!is_whole && is_init) loader_ops.push_back(std::move(endpoint));
  }
}

GraphPair::GraphPair(const Analysis& before, const Graph& old_graph, const Analysis& after,
                     const Graph& new_graph, const Interrupt& interrupt)
    : interrupt_(interrupt) {
  sides_ = {std::make_unique<Side>(before, old_graph, interrupt),
            std::make_unique<Side>(after, new_graph, interrupt)};
  PairSignatures();
  for (const int side : {kOld, kNew}) ListRoots(side);
  BuildDataflows();
  ForBoth([&](int side, const Interrupt&) { LabelVertices(*sides_[side], !signatures_.empty()); });
  ForBoth([&](int side, const Interrupt& stop) {
    AddSharedValuesToLabels(*sides_[side], *sides_[1 - side]);
    DeriveFingerprints(sides_[side]->prints, stop);
  });
  Matching matching = Match(sides_[kOld]->prints, sides_[kNew]->prints, Anchors(), interrupt);
  for (const int side : {kOld, kNew}) sides_[side]->partner = std::move(matching[side]);
}

// If each model has one key that the other lacks, that signature was renamed.
void GraphPair::PairSignatures() {
  std::array<std::vector<std::string>, 2> lone;
  for (const int side : {kOld, kNew}) {
    for (const auto& [key, signature] : sides_[side]->signatures) {
      if (!sides_[1 - side]->signatures.contains(key)) {
        lone[side].push_back(key);
      } else if (side == kOld) {
        signatures_.push_back({key, key});
      }
    }
  }
  if (lone[kOld].size() == 1 && lone[kNew].size() == 1)
    signatures_.push_back({lone[kOld][0], lone[kNew][0]});
}

void GraphPair::ListRoots(int index) {
  Side& side = *sides_[index];
  const Side& other = *sides_[1 - index];
  for (const auto& keys : signatures_) {
    AddSignature(side, side.signatures.at(keys[index]), &other.signatures.at(keys[1 - index]),
                 HashText(keys[kOld]));
  }
  if (signatures_.empty() && !side.signatures.empty()) {
    const auto usual = side.signatures.find("serving_default");
    AddSignature(side, (usual != side.signatures.end() ? usual : side.signatures.begin())->second,
                 nullptr, 0);
  }
  std::unordered_map<std::string_view, uint64_t> traces;
  for (const SavedFunction& saved : side.functions) {
    const uint64_t key = HashText(saved.name, traces[saved.name]++);
    side.roots.push_back({key, 0, saved.name, "", saved.function, saved.captures});
  }
  if (other.is_whole) return;
  for (const Endpoint& op : side.loader_ops) side.roots.push_back({1, 2, op.owner, op.text});
}

void GraphPair::BuildDataflows() {
  std::array<std::optional<Dataflow>, 2> flows;
  for (const Inlining inlining : {Inlining::kEveryCall, Inlining::kSingleCalls}) {
    ForBoth([&](int index, const Interrupt& stop) {
      const Side& side = *sides_[index];
      std::vector<const Node*> inputs;
      inputs.reserve(side.inputs.size());
      for (const auto& [node, key] : side.inputs) inputs.push_back(node);
      flows[index] = DataflowOf(side.graph, side.roots, inputs, side.is_whole, inlining, stop);
    });
    if (flows[kOld] && flows[kNew]) break;
  }
  for (const int side : {kOld, kNew})
    sides_[side]->flow = std::move(flows[side]).value_or(Dataflow());
}

std::vector<VertexPair> GraphPair::Anchors() const {
  std::vector<VertexPair> anchors;
  std::unordered_map<uint64_t, uint32_t> old_vertices;
  std::unordered_set<uint64_t> owners = {0};
  for (const auto& keys : signatures_) owners.insert(HashText(keys[kOld]));
  for (const int index : {kOld, kNew}) {
    const Side& side = *sides_[index];
    const auto add = [&](uint64_t key, uint64_t direction, uint32_t vertex) {
      if (owners.contains(key)) return;
      if (index == kOld) old_vertices[key + direction] = vertex;
      const auto found = old_vertices.find(key + direction);
      if (index == kNew && found != old_vertices.end()) anchors.emplace_back(found->second, vertex);
    };
    for (size_t i = 0; i < side.roots.size(); ++i) add(side.roots[i].key, 0, side.flow.roots[i]);
    for (const auto& [node, key] : side.inputs) add(key, 1, side.VertexOf(node));
  }
  return anchors;
}

}  // namespace graphdef::diff
