#include "core/refactor/expose.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <set>

#include "core/graph/calls.h"
#include "core/graph/outputs.h"
#include "core/names/lookup.h"
#include "core/names/tensor_spelling.h"
#include "core/refactor/inline.h"
#include "core/refactor/scope_tensor.h"
#include "core/text/quote.h"

namespace graphdef::refactor {
namespace {

std::string_view NodePartOf(std::string_view tensor) { return tensor.substr(0, tensor.find(':')); }

// Returns the nodes of function bodies whose name is `name`, or what follows one of its slashes.
std::set<const Node*> BodyNodesNamed(const Graph& graph, const Function* only,
                                     std::string_view name) {
  std::set<const Node*> nodes;
  for (const Function* function : graph.functions) {
    if (only != nullptr && function != only) continue;
    for (size_t begin = 0; begin < name.size();
         begin = std::min(name.find('/', begin), name.size()) + 1) {
      if (const Node* node = function->scope.FindNode(name.substr(begin))) nodes.insert(node);
    }
  }
  return nodes;
}

struct HiddenTensor {
  std::string* name = nullptr;
  std::set<const Node*> candidates;
  // Each inlined node that has the name, with the top-level call that it came from.
  std::vector<std::pair<MutableNode*, const Node*>> copies;
};

// Returns the functions that hold a candidate, and those that call them, directly or not.
std::set<const Function*> FunctionsLeadingTo(const Graph& graph,
                                             const std::vector<HiddenTensor>& tensors) {
  std::multimap<const Function*, const Function*> callers;
  for (const Call& call : CallsIn(graph)) {
    if (IsDirect(call)) callers.emplace(call.callee, call.node->scope->function);
  }
  std::vector<const Function*> pending;
  for (const HiddenTensor& tensor : tensors) {
    for (const Node* node : tensor.candidates) pending.push_back(node->scope->function);
  }
  std::set<const Function*> functions;
  while (!pending.empty()) {
    const Function* function = pending.back();
    pending.pop_back();
    if (function == nullptr || !functions.insert(function).second) continue;
    for (auto [edge, end] = callers.equal_range(function); edge != end; ++edge)
      pending.push_back(edge->second);
  }
  return functions;
}

void InlineTowards(GraphEditor& editor, std::vector<HiddenTensor>& tensors) {
  struct Pending {
    MutableNode* node;
    const Node* root;
    size_t depth;
  };
  const Graph& graph = editor.graph();
  const std::set<const Function*> functions = FunctionsLeadingTo(graph, tensors);
  std::deque<Pending> pending;
  for (MutableNode* node : editor.top().nodes()) pending.push_back({node, node->origin(), 0});
  for (; !pending.empty(); pending.pop_front()) {
    const auto [node, root, depth] = pending.front();
    for (HiddenTensor& tensor : tensors) {
      const bool has_name =
          ("/" + node->name()).ends_with(fmt::format("/{}", NodePartOf(*tensor.name)));
      if (!has_name || !tensor.candidates.contains(node->origin())) continue;
      tensor.copies.emplace_back(node, root);
      node->Pin();
    }
    const NodeType& type = node->type();
    if (!IsCall(type)) continue;
    const Function* callee =
        type.callee != nullptr ? type.callee : graph.FindFunction(type.Func("f")->name);
    // Only recursion nests deeper than there are functions.
    if (!functions.contains(callee) || depth >= functions.size()) continue;
    for (MutableNode* copy : InlineCall(*node)) pending.push_back({copy, root, depth + 1});
  }
}

// Returns the top-level nodes that the chosen signature needs. A TensorFlow 2 model often calls the
// same function once for each signature.
NodeSet NodesOfChosenSignature(const GraphEditor& editor) {
  const std::string& chosen = editor.analysis().options().signature;
  std::vector<const Node*> outputs;
  for (const Endpoint& endpoint : EndpointsAround(editor.graph())) {
    if (!IsCallerOutput(endpoint) ||
        endpoint.owner != (chosen.empty() ? "serving_default" : chosen))
      continue;
    if (const Node* node = FindEndpointNode(editor.graph().scope, endpoint.text))
      outputs.push_back(node);
  }
  return AncestryOf(editor.graph().scope, outputs).nodes;
}

const MutableNode& OnlyCopy(const Graph& graph, HiddenTensor& tensor, const NodeSet& preferred) {
  const std::string_view name = NodePartOf(*tensor.name);
  const auto narrow_to = [&](const auto& is_better) {
    if (std::ranges::any_of(tensor.copies, is_better))
      std::erase_if(tensor.copies, std::not_fn(is_better));
  };
  narrow_to([&](const auto& copy) { return copy.first->name() == name; });
  narrow_to([&](const auto& copy) { return copy.first->origin()->name() == name; });
  narrow_to([&](const auto& copy) { return static_cast<bool>(preferred[copy.second->position]); });
  if (tensor.copies.size() == 1) return *tensor.copies.front().first;
  if (tensor.copies.empty()) {
    for (const Function* function : graph.functions) {
      if (!tensor.candidates.contains(function->scope.FindNode(name))) continue;
      throw Refusal(
          fmt::format("{} is in the function {}, which the graph runs only in a loop or a branch, "
                      "or not at all",
                      Quoted(name), Quoted(function->name())));
    }
    throw NoSuchNode(graph.scope, name);
  }
  std::vector<std::string> names;
  names.reserve(tensor.copies.size());
  for (const auto& [copy, root] : tensor.copies) names.push_back(Quoted(copy->name()));
  throw InputError(fmt::format("{} is computed by more than one call; name one of {}", Quoted(name),
                               Joined(names)));
}

}  // namespace

bool MayBeInFunction(const Graph& graph, std::string_view name) {
  return graph.scope.FindNode(NodePartOf(name)) == nullptr &&
         !BodyNodesNamed(graph, nullptr, NodePartOf(name)).empty();
}

std::vector<std::string> ExposeTensors(GraphEditor& editor, const Function* function,
                                       const std::vector<std::string*>& names) {
  const Graph& graph = editor.graph();
  std::vector<HiddenTensor> tensors;
  for (std::string* name : names) {
    if (function == nullptr && !MayBeInFunction(graph, *name)) continue;
    std::set<const Node*> candidates = BodyNodesNamed(graph, function, NodePartOf(*name));
    if (!candidates.empty()) tensors.push_back({name, std::move(candidates)});
  }
  InlineTowards(editor, tensors);
  const NodeSet preferred = NodesOfChosenSignature(editor);
  std::vector<std::string> notes;
  for (HiddenTensor& tensor : tensors) {
    const MutableNode& copy = OnlyCopy(graph, tensor, preferred);
    const Node& origin = *copy.origin();
    const std::string suffix = tensor.name->substr(NodePartOf(*tensor.name).size());
    std::string exposed = copy.name();
    if (!suffix.empty()) {
      exposed +=
          fmt::format(":{}", TensorNamed(*origin.scope, std::string(origin.name()) + suffix).port);
    }
    notes.push_back(
        fmt::format("{} was in a function, and is now {}", Quoted(*tensor.name), Quoted(exposed)));
    *tensor.name = std::move(exposed);
  }
  editor.Commit();
  return notes;
}

}  // namespace graphdef::refactor
