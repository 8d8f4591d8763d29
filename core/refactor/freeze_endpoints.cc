#include "core/refactor/freeze_endpoints.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/graph/edges.h"
#include "core/graph/fetches.h"
#include "core/graph/outputs.h"
#include "core/names/lookup.h"
#include "core/refactor/constant.h"
#include "core/shapes/shape_inference.h"
#include "core/text/quote.h"

namespace graphdef::refactor {
namespace {

std::string ChooseSignature(const Graph& graph, std::span<const Endpoint> endpoints,
                            const std::string& wanted) {
  std::set<std::string> keys;
  for (const Endpoint& endpoint : endpoints) {
    if (IsCallerOutput(endpoint)) keys.insert(endpoint.owner);
  }
  std::string name = wanted.empty() ? "serving_default" : wanted;
  if (keys.contains(name)) return name;
  if (wanted.empty() && keys.size() == 1) return *keys.begin();
  std::vector<std::string> names;
  for (const std::string& key : keys) names.push_back(Quoted(key));
  if (!names.empty()) {
    throw InputError(fmt::format("there is no signature {}; choose one of {} with --signature",
                                 Quoted(name), Joined(names)));
  }
  for (const Node* node : SinksOf(graph).outputs) names.push_back(Quoted(node->name()));
  throw InputError(fmt::format("the graph has no signature, so name its outputs with --outputs{}{}",
                               names.empty() ? "" : "; nothing consumes ", Joined(names)));
}

// Returns `key` with `_` for each character that a node's name cannot have there.
std::string NodeNameForKey(std::string key) {
  for (char& letter : key) {
    if (!IsNameCharacter(letter)) letter = '_';
  }
  // TensorFlow's importer refuses a name that starts with `_`.
  return IsValidNodeName(key) && !key.starts_with('_') ? key : "key" + key;
}

// A variable without a `shared_name` is known by its node's name, so it gets one.
void GiveUpName(MutableNode& node) {
  if (IsVariableOp(node.op()) && node.type().String("shared_name").value_or("").empty()) {
    node.SetAttr("shared_name", "s: " + StringLiteral(node.name()));
  }
  node.scope().Rename(node, node.scope().UniqueName(node.name()));
}

MutableNode& MakePlaceholder(const FrozenEndpoint& input, Output tensor) {
  MutableNode& node = *tensor.node;
  if (IsInputOp(node.op())) return node;
  const AttrTexts attrs = {{"dtype", TypeAttrText(input.dtype)},
                           {"shape", fmt::format("shape {{ {}}}", input.shape_fields)}};
  if (node.type().outputs.size() == 1) {
    node.Become("Placeholder", {}, attrs);
    node.SetControls({});
    return node;
  }
  MutableNode& placeholder = node.scope().Add(
      {.name = fmt::format("{}_{}", node.name(), tensor.port), .op = "Placeholder", .attrs = attrs},
      &node);
  node.scope().ReplaceUses(tensor, {&placeholder});
  return placeholder;
}

}  // namespace

FrozenEndpoints ChooseEndpoints(const Analysis& analysis, const Graph& graph,
                                const FreezeRequest& request) {
  FrozenEndpoints chosen;
  for (const std::string& output : request.outputs) chosen.outputs.push_back({output});
  for (const std::string& input : request.inputs) chosen.inputs.push_back({input});
  if (request.outputs.empty()) {
    const std::vector<Endpoint> endpoints = EndpointsAround(graph);
    chosen.signature = ChooseSignature(graph, endpoints, request.signature);
    for (const Endpoint& each : endpoints) {
      if (each.owner != chosen.signature) continue;
      if (each.place == Endpoint::kSignatureInput) chosen.inputs.push_back({each.text, each.key});
      if (each.place == Endpoint::kSignatureOutput) chosen.outputs.push_back({each.text, each.key});
    }
  }
  for (FrozenEndpoint& input : chosen.inputs) {
    const Node& node = NodeNamed(graph.scope, input.tensor);
    if (IsInputOp(node.op())) continue;
    const int64_t port = std::max(ParseInput(input.tensor, false).index, 0);
    const bool is_variable = IsVariableOp(node.op());
    const Shape* declared = is_variable ? node.type->ShapeAttr("shape") : nullptr;
    input.dtype = is_variable ? node.type->Type("dtype") : node.type->outputs.TypeAt(port);
    input.shape_fields =
        ShapeFields(declared != nullptr ? *declared : analysis.shapes().OutputShape(node, port));
  }
  return chosen;
}

void PinEndpoints(const FrozenEndpoints& endpoints, MutableScope& top,
                  std::vector<std::string>& input_names, std::vector<std::string>& output_names,
                  std::vector<std::string>& notes) {
  // All names are looked up before any changes.
  std::vector<Output> inputs;
  std::vector<Output> outputs;
  for (const FrozenEndpoint& input : endpoints.inputs) {
    inputs.push_back(top.TensorNamed(input.tensor));
  }
  for (const FrozenEndpoint& output : endpoints.outputs) {
    MutableNode* node = top.Find(output.tensor);
    outputs.push_back(node != nullptr ? Output{node} : top.TensorNamed(output.tensor));
  }
  const auto claim = [&](MutableNode& node, const std::string& key) {
    if (!key.empty() && node.name() != key) {
      const std::string name = NodeNameForKey(key);
      MutableNode* holder = top.Find(name);
      if (holder != nullptr && !holder->is_pinned()) GiveUpName(*holder);
      if (!node.is_pinned()) top.Rename(node, top.UniqueName(name));
      if (node.name() != key) {
        notes.push_back(fmt::format("the key {} is the node {}", Quoted(key), Quoted(node.name())));
      }
    }
    node.Pin();
    return node.name();
  };
  for (size_t index = 0; index < inputs.size(); ++index) {
    MutableNode& placeholder = MakePlaceholder(endpoints.inputs[index], inputs[index]);
    std::ranges::replace(outputs, inputs[index], Output{&placeholder});
    input_names.push_back(claim(placeholder, endpoints.inputs[index].key));
  }
  for (size_t index = 0; index < outputs.size(); ++index) {
    const std::string& key = endpoints.outputs[index].key;
    MutableNode* node = outputs[index].node;
    const bool has_name = node->name() == key && outputs[index].port == 0 && !node->is_pinned();
    if (!key.empty() && !has_name && node->type().outputs.size() > 0) {
      node = &top.Add({.name = "output",
                       .op = "Identity",
                       .inputs = {outputs[index]},
                       .attrs = {{"T", TypeAttrText(outputs[index].dtype())}}});
    }
    output_names.push_back(claim(*node, key));
  }
}

}  // namespace graphdef::refactor
