#include "core/graph/execution.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "core/graph/calls.h"
#include "core/graph/model.h"
#include "core/graph/name_syntax.h"
#include "core/graph/returns.h"

namespace graphdef {
namespace {

// Once instantiations cover this many nodes, further calls are followed without their attr values.
constexpr size_t kMaxInstantiatedNodes = 1 << 20;

using FedTensors = std::set<std::pair<const Node*, int32_t>>;

// Adds `pending` and the nodes that they depend on to `needed`. A fed tensor needs no producer.
void AddNeeded(std::vector<const Node*> pending, const FedTensors& feeds, NodeSet& needed,
               const Interrupt& interrupt) {
  NodeSet visited(needed.size());
  while (!pending.empty()) {
    interrupt.Poll();
    const Node* node = pending.back();
    pending.pop_back();
    if (node == nullptr || visited[node->position]) continue;
    visited[node->position] = needed[node->position] = true;
    for (const Reference& input : node->inputs()) {
      if (!input.is_data() || !feeds.contains({input.target(), std::max(input.index, 0)}))
        pending.push_back(input.target());
    }
  }
}

// Returns the nodes to fetch, grouped by the tensors that are fed at the same time. The result is
// empty if there is neither a signature nor a fetch.
std::map<FedTensors, std::vector<const Node*>> RunsOf(const Graph& graph,
                                                      std::string_view signature,
                                                      std::span<const std::string> fetches) {
  const std::vector<Endpoint> endpoints = EndpointsAround(graph);
  const auto node_of = [&](std::string_view name) { return FindEndpointNode(graph.scope, name); };
  std::map<std::string_view, std::pair<FedTensors, std::vector<const Node*>>> signatures;
  std::vector<const Node*> for_loader;
  for (const Endpoint& endpoint : endpoints) {
    const Node* node = node_of(endpoint.text);
    if (node == nullptr) continue;
    if (IsRunByLoader(endpoint)) {
      for_loader.push_back(node);
    } else if (endpoint.place == Endpoint::kSignatureOutput) {
      signatures[endpoint.owner].second.push_back(node);
    } else if (endpoint.place == Endpoint::kSignatureInput && node->op() != "Placeholder") {
      const int32_t index = ParseInput(endpoint.text, /*in_function=*/false).index;
      signatures[endpoint.owner].first.emplace(node, std::max(index, 0));
    }
  }
  std::map<FedTensors, std::vector<const Node*>> runs;
  for (const auto& [name, run] : signatures) {
    std::vector<const Node*>& nodes = runs[run.first];
    if (signature.empty() || name == signature)
      nodes.insert(nodes.end(), run.second.begin(), run.second.end());
  }
  for (const std::string& fetch : fetches) {
    if (const Node* node = node_of(fetch)) runs[{}].push_back(node);
  }
  if (!runs.empty()) std::ranges::copy(for_loader, std::back_inserter(runs[{}]));
  return runs;
}

// TensorFlow prunes the nodes of a body that are stateless and lead to no result.
NodeSet UnprunedNodes(const Function& function, const Interrupt& interrupt) {
  std::vector<const Node*> roots;
  for (const Return& entry : ReturnsOf(function)) {
    if (!entry.superseded)
      roots.push_back(function.scope.FindNode(ParseInput(entry.value, /*in_function=*/true).name));
  }
  for (const Node* node : function.scope.nodes) {
    if (node->type->op != nullptr && node->type->op->is_stateful) roots.push_back(node);
  }
  NodeSet needed(function.scope.nodes.size());
  AddNeeded(std::move(roots), {}, needed, interrupt);
  return needed;
}

// Returns false if XLA compiles the body, or if Grappler swaps it for another on a CPU.
bool RunsAsWritten(const Function& function) {
  const Model& model = *function.scope.model;
  return std::ranges::none_of(
      model.FieldsOf(*function.scope.container, "attr"), [&](const Block* block) {
        const Tree tree = model.document().Parse(*block);
        Arena arena;
        const auto [name, value] = DecodeAttr(tree.field(), arena);
        return (name == "_XlaMustCompile" && std::ranges::count(value.bools(), true) > 0) ||
               (name == "api_preferred_device" && std::ranges::count(value.strings(), "GPU") > 0);
      });
}

// Returns whether the functions that the node names are placed on this machine and run as written.
bool RunsItsFunctions(const Node& node, const NodeType& type) {
  if (node.damaged || type.op == nullptr || IsCompiledByXla(type)) return false;
  if (type.callee != nullptr) return true;
  const std::string_view op = type.op_name;
  // Grappler keeps only the branch for the device that a DeviceIndex is placed on.
  const Node* selector = node.input_count > 0 ? node.inputs()[0].target() : nullptr;
  return type.origin == OpOrigin::kRegistered && op != "RemoteCall" && op != "SymbolicGradient" &&
         op.find("Xla") == std::string_view::npos && op.find("TPU") == std::string_view::npos &&
         (selector == nullptr || selector->op() != "DeviceIndex");
}

bool InstantiatesBranchesLazily(const NodeType& type) {
  constexpr auto kOps =
      std::to_array<std::string_view>({"If", "StatelessIf", "Case", "StatelessCase"});
  return std::ranges::count(kOps, type.op_name) > 0 &&
         !type.Bool("_lower_using_switch_merge").value_or(false);
}

// Returns a call of each function that a program may call after tf.saved_model.load.
std::vector<Call> SavedFunctionCalls(const Graph& graph) {
  std::vector<Call> calls;
  if (graph.meta_graph == nullptr || graph.meta_graph->object_graph == nullptr) return calls;
  const Model& model = *graph.scope.model;
  for (const Block* block : model.FieldsOf(*graph.meta_graph->object_graph, "concrete_functions")) {
    const Tree tree = model.document().Parse(*block);
    calls.push_back({.callee = graph.FindFunction(tree.field().Child("key").String())});
  }
  return calls;
}

class CallFollower {
 public:
  CallFollower(Execution& execution, const Interrupt& interrupt)
      : execution_(execution), interrupt_(interrupt) {}

  // Adds the functions that the scopes call, directly or not. Branches and `optional_calls` come
  // last, so a function that is also called in another way is not marked as conditional.
  void Run(std::vector<Call> optional_calls) {
    optional_calls_ = std::move(optional_calls);
    size_t next = 0;
    for (; next < execution_.scopes.size(); ++next) FollowCallsIn(next);
    for (const Call& call : optional_calls_) Add(call, /*is_conditional=*/true);
    for (; next < execution_.scopes.size(); ++next) FollowCallsIn(next);
  }

  void Add(const Call& call, bool is_conditional) {
    if (call.callee == nullptr || call.attr.starts_with('_')) return;
    const auto [entry, is_new] = functions_.try_emplace(call.callee);
    Facts& facts = entry->second;
    if (is_new && RunsAsWritten(*call.callee))
      facts = {UnprunedNodes(*call.callee, interrupt_), IsGeneric(*call.callee)};
    if (facts.nodes.empty()) return;
    const bool instantiates = facts.is_generic && instantiated_nodes_ < kMaxInstantiatedNodes;
    if (!facts.seen.insert(instantiates ? BindingsKey(call) : "").second) return;
    const Instantiation* instantiation = nullptr;
    if (instantiates) {
      instantiation = &execution_.instantiations.emplace_back(*call.callee, call.bindings);
      instantiated_nodes_ += facts.nodes.size();
    }
    execution_.scopes.push_back({&call.callee->scope, instantiation, facts.nodes, is_conditional});
  }

 private:
  struct Facts {
    NodeSet nodes;  // Empty if the body is not followed.
    bool is_generic = false;
    std::set<std::string> seen;  // The BindingsKey of each call that has been followed.
  };

  // Only dtypes and the names of functions are included, since they decide which kernels run.
  static std::string BindingsKey(const Call& call) {
    std::string key;
    for (const auto& [name, value] : call.bindings) {
      for (const DataType type : value.types()) key.append(name).append("=" + DataTypeName(type));
      for (const FuncValue& func : value.funcs()) key.append(name).append("=").append(func.name);
    }
    return key;
  }

  void FollowCallsIn(size_t index) {
    const ExecutedScope caller = execution_.scopes[index];  // A copy, since Add grows the vector.
    if (caller.scope->graph->functions.empty()) return;
    for (const Node* node : caller.scope->nodes) {
      interrupt_.Poll();
      if (!caller.nodes[node->position]) continue;
      const NodeType& type = TypeOf(*node, caller.instantiation);
      if (!type.refers_to_functions() || !RunsItsFunctions(*node, type)) continue;
      for (Call& call : CallsOf(*node, type)) {
        if (!caller.is_conditional && InstantiatesBranchesLazily(type)) {
          optional_calls_.push_back(std::move(call));
        } else {
          Add(call, caller.is_conditional);
        }
      }
    }
  }

  Execution& execution_;
  const Interrupt& interrupt_;
  std::map<const Function*, Facts> functions_;
  std::vector<Call> optional_calls_;
  size_t instantiated_nodes_ = 0;
};

}  // namespace

bool IsCompiledByXla(const NodeType& type) {
  return type.Bool("_XlaMustCompile").value_or(false) ||
         type.FindWritten("_tpu_replicate") != nullptr ||
         type.FindWritten("_xla_compile_id") != nullptr;
}

Execution ExecutionOf(const Graph& graph, std::string_view signature,
                      std::span<const std::string> fetches, const Interrupt& interrupt) {
  const auto runs = RunsOf(graph, signature, fetches);
  Execution execution{.has_fetches = !runs.empty()};
  NodeSet needed(graph.scope.nodes.size(), runs.empty());
  for (const auto& [feeds, roots] : runs) AddNeeded(roots, feeds, needed, interrupt);
  execution.scopes.push_back({.scope = &graph.scope, .nodes = std::move(needed)});
  CallFollower follower(execution, interrupt);
  if (graph.scope.nodes.empty() && graph.meta_graph == nullptr) {
    std::set<const Function*> called;
    for (const Call& call : CallsIn(graph)) {
      if (call.callee != call.node->scope->function) called.insert(call.callee);
    }
    for (const Function* function : graph.functions) {
      if (!called.contains(function)) follower.Add({.callee = function}, /*is_conditional=*/false);
    }
  }
  follower.Run(runs.empty() ? SavedFunctionCalls(graph) : std::vector<Call>());
  return execution;
}

}  // namespace graphdef
