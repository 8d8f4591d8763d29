#include "core/cost/cost.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "core/cost/walker.h"
#include "core/graph/model.h"
#include "core/graph/name_syntax.h"
#include "core/graph/outputs.h"
#include "core/shapes/shape_inference.h"
#include "core/support/input_error.h"
#include "core/text/quote.h"
#include "core/text/split.h"

namespace graphdef::cost {
namespace {

using shapes::Dims;
using TensorKey = Feeds::key_type;

TensorKey FindTensor(const Scope& scope, std::string_view name) {
  return {FindEndpointNode(scope, name),
          std::max(ParseInput(name, /*in_function=*/false).index, 0)};
}

std::string ChooseSignature(const std::vector<Endpoint>& endpoints, const std::string& wanted) {
  std::set<std::string> names;
  for (const Endpoint& endpoint : endpoints) {
    if (IsCallerOutput(endpoint)) names.insert(endpoint.owner);
  }
  if (names.empty()) return "";
  if (wanted.empty()) return names.contains("serving_default") ? "serving_default" : *names.begin();
  if (names.contains(wanted)) return wanted;
  throw InputError(fmt::format("no signature is named {}; the model has {}", Quoted(wanted),
                               Printable(Joined({names.begin(), names.end()}))));
}

// Finds the shape that the model gives a tensor of the top-level graph.
class DeclaredShapes {
 public:
  DeclaredShapes(const Graph& graph, const Interrupt& interrupt)
      : graph_(graph), interrupt_(interrupt) {}

  Dims Of(const TensorKey& tensor) {
    const Node& node = *tensor.first;
    // A placeholder that has only its `shape` spares the inference of the whole model.
    const Shape* shape = node.type->ShapeAttr("shape");
    if (IsInputOp(node.op()) && shape != nullptr && !shape->dims.empty() &&
        shapes::IsValidShape(*shape)) {
      return Dims(*shape);
    }
    if (!inference_) inference_.emplace(*graph_.scope.model, orders_).Run(interrupt_);
    return Dims(inference_->OutputShape(node, tensor.second));
  }

 private:
  const Graph& graph_;
  const Interrupt& interrupt_;
  OrderCache orders_;
  std::optional<ShapeInference> inference_;
};

void AddShape(const Scope& scope, const InputShape& given, DeclaredShapes& declared, Feeds& feeds) {
  auto feed = std::ranges::find(feeds, given.name, [](auto& entry) { return entry.second.name; });
  if (feed == feeds.end()) {
    const TensorKey tensor = FindTensor(scope, given.name);
    const Ports* ports = tensor.first != nullptr ? &tensor.first->type->outputs : nullptr;
    if (ports == nullptr || (ports->known && tensor.second >= ports->size())) {
      std::vector<std::string> names;
      for (const auto& [key, input] : feeds) names.push_back(Quoted(input.name));
      std::ranges::sort(names);
      throw InputError(fmt::format("no input or tensor is named {}{}", Quoted(given.name),
                                   names.empty() ? "" : "; the inputs are " + Joined(names)));
    }
    const Feed added{given.name, declared.Of(tensor), IsInputOp(tensor.first->op())};
    feed = feeds.try_emplace(tensor, added).first;
  }
  const std::optional<Dims> merged = Merged(feed->second.shape, given.shape);
  if (!merged) {
    throw InputError(fmt::format("{} has the shape {}, which {} does not fit", Quoted(given.name),
                                 ToString(feed->second.shape), ToString(given.shape)));
  }
  feed->second.shape = *merged;
}

// A scalar with a default, such as a flag for training, keeps its default.
bool IsFedByCaller(const Node& node) {
  const Shape* shape = node.type->ShapeAttr("shape");
  return IsInputOp(node.op()) && node.type->outputs.TypeAt(0) != DataType::kResource &&
         (node.op() != "PlaceholderWithDefault" || (shape != nullptr && !shape->dims.empty()));
}

}  // namespace

Amount& Amount::operator+=(const Amount& other) {
  parameters = SaturatedSum(parameters, other.parameters);
  bytes = SaturatedSum(bytes, other.bytes);
  multiply_adds = SaturatedSum(multiply_adds, other.multiply_adds);
  largest_activation = std::max(largest_activation, other.largest_activation);
  partial_parameters = partial_parameters || other.partial_parameters;
  partial_bytes = partial_bytes || other.partial_bytes;
  partial_multiply_adds = partial_multiply_adds || other.partial_multiply_adds;
  partial_activations = partial_activations || other.partial_activations;
  return *this;
}

Amount Cost::ShareOf(const Node& node) const {
  const auto found = shares.find(&node);
  return found != shares.end() ? found->second : Amount();
}

InputShape ParseInputShape(std::string_view text) {
  const auto malformed = [&] {
    return InputError(Quoted(text) + " is not an input and its shape, such as image=1,224,224,3");
  };
  const size_t equals = text.rfind('=');
  if (equals == std::string_view::npos || equals == 0) throw malformed();
  std::string_view rest = text.substr(equals + 1);
  if (rest.starts_with('[') && rest.ends_with(']')) rest = rest.substr(1, rest.size() - 2);
  std::vector<int64_t> sizes;
  while (!rest.empty()) {
    std::string_view word = TakeUntil(rest, ',');
    while (word.starts_with(' ')) word.remove_prefix(1);
    int64_t size = shapes::kUnknownDim;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), size);
    const bool is_size = error == std::errc() && end == word.data() + word.size() && size >= -1;
    if ((!is_size && word != "?") || std::ssize(sizes) == shapes::kMaxRank) throw malformed();
    sizes.push_back(size);
  }
  return {std::string(text.substr(0, equals)), Dims(std::move(sizes))};
}

Cost CostOf(const Graph& graph, const Request& request, const Interrupt& interrupt) {
  const Scope& scope = graph.scope;
  const std::vector<Endpoint> endpoints = EndpointsAround(graph);
  Cost cost;
  for (const std::string& fetch : request.fetches) {
    if (const Node* node = FindEndpointNode(scope, fetch)) cost.outputs.push_back(node);
  }
  DeclaredShapes declared(graph, interrupt);
  Feeds feeds;
  const std::string signature = ChooseSignature(endpoints, request.signature);
  if (cost.outputs.empty()) cost.signature = signature;
  for (const Endpoint& endpoint : endpoints) {
    const TensorKey tensor = FindTensor(scope, endpoint.text);
    if (tensor.first == nullptr || (endpoint.owner != signature && !request.all_signatures))
      continue;
    if (IsCallerOutput(endpoint) && !cost.signature.empty()) cost.outputs.push_back(tensor.first);
    // What one signature feeds, another may compute.
    if (endpoint.place == Endpoint::kSignatureInput && !request.all_signatures) {
      feeds[tensor] = {endpoint.key, declared.Of(tensor)};
    }
  }
  if (cost.outputs.empty() && signature.empty()) cost.outputs = SinksOf(graph, interrupt).outputs;

  const NodeSet used = AncestryOf(scope, cost.outputs, interrupt).nodes;
  for (const Node* node : scope.nodes) {
    if (!used[node->position] || !IsFedByCaller(*node) || feeds.contains({node, 0})) continue;
    feeds[{node, 0}] = {std::string(node->name()), declared.Of({node, 0})};
  }
  for (const InputShape& given : request.shapes) AddShape(scope, given, declared, feeds);
  for (auto& [tensor, feed] : feeds) {
    if (feed.shape.rank() > 0 && feed.shape[0] < 0) feed.shape = feed.shape.With(0, 1);
    cost.inputs.push_back({feed.name, feed.shape});
  }
  std::ranges::sort(cost.inputs, {}, &InputShape::name);
  Walker(graph, feeds, request.max_steps, interrupt, cost).Run();
  return cost;
}

}  // namespace graphdef::cost
