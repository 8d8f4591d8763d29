#include "core/diff/dataflow.h"

#include <algorithm>
#include <deque>
#include <unordered_map>
#include <utility>

#include "core/diff/attrs.h"
#include "core/diff/compaction.h"
#include "core/diff/hashing.h"
#include "core/diff/names.h"
#include "core/graph/calls.h"
#include "core/graph/edges.h"
#include "core/graph/fetches.h"
#include "core/graph/model.h"
#include "core/graph/returns.h"

namespace graphdef::diff {
namespace {

// Inlining may make this many vertices for each node of the file, plus the allowance.
constexpr size_t kMostGrowth = 16;
constexpr size_t kGrowthAllowance = 20'000;
constexpr uint32_t kNoCall = UINT32_MAX;

struct FunctionFacts {
  std::vector<std::string> results;  // The `ret` of each output, or "".
  std::vector<const Node*> effects;  // They run although no result needs them.
  NodeSet is_returned;
  size_t callers = 0;
  uint32_t shared = kNoVertex;  // The kFunction vertex, if there is one.
};

// One copy of a scope. The vertex of a node is at `nodes` plus the node's position.
struct Instance {
  const Scope* scope = nullptr;
  uint32_t nodes = 0;
  uint32_t arguments = 0;
  uint64_t call_path = 0;
};

struct InlinedCall {
  CallKind kind = CallKind::kNone;
  uint32_t caller = 0;
  uint32_t first_instance = 0;  // A loop has two: its body and its condition.
  uint32_t instance_count = 0;
  uint32_t arguments = 0;
  uint32_t results = 0;
  uint32_t result_count = 0;
  std::optional<std::vector<Edge>> inputs;
};

bool HasSideEffect(const Node& node) {
  return !IsVariableOp(node.op()) && node.op() != "ReadVariableOp" && node.op() != "ResourceGather";
}

bool HasFixedArguments(const Function& function) {
  const OpDef& signature = function.signature;
  return signature.attrs.empty() && std::ranges::none_of(signature.inputs, &ArgDef::is_list) &&
         std::ranges::none_of(signature.outputs, &ArgDef::is_list);
}

// Vertices are made when a scope is entered, and get their edges when something needs them. Both
// happen in one loop, because calls may nest deeper than the stack allows.
class DataflowBuilder {
 public:
  DataflowBuilder(const Graph& graph, bool whole, Inlining inlining, const Interrupt& interrupt)
      : graph_(graph), whole_(whole), interrupt_(interrupt) {
    if (inlining == Inlining::kEveryCall) {
      most_vertices_ = kMostGrowth * graph.scope.model->node_id_limit() + kGrowthAllowance;
    }
    for (const Function* function : graph.functions) ReadFacts(*function);
    if (inlining == Inlining::kSingleCalls) {
      for (const Call& call : CallsIn(graph)) {
        if (call.callee != nullptr) ++facts_[call.callee].callers;
      }
    }
    flow_.vertices.reserve(graph.scope.model->node_id_limit());
    Enter(graph.scope, 0, 0);
  }

  std::optional<Dataflow> Build(std::span<const Root> roots, std::span<const Node* const> inputs) {
    for (const Root& root : roots) {
      owner_ = root.owner;
      flow_.roots.push_back(root.function != nullptr ? SavedFunction(root) : Output(root));
      if (!Run()) return std::nullopt;
    }
    for (const Node* input : inputs) Need(input->position);
    if (whole_) NeedAllButSaver();
    if (!Run() || (whole_ && !NeedUncalledFunctions())) return std::nullopt;
    for (const Node* input : inputs) states_[input->position].fate = Fate::kKept;
    std::vector<Fate> fates(states_.size());
    for (size_t i = 0; i < fates.size(); ++i) fates[i] = states_[i].fate;
    return Compact(std::move(flow_), std::move(fates), graph_.scope.nodes.size());
  }

 private:
  struct State {
    uint32_t instance = 0;
    uint32_t call = kNoCall;  // The inlined call that the vertex makes, or is a part of.
    Fate fate = Fate::kDropped;
    bool is_examined = false;  // It has been decided whether to inline the vertex's call.
  };

  void ReadFacts(const Function& function) {
    FunctionFacts& facts = facts_[&function];
    const Scope& scope = function.scope;
    facts.is_returned.resize(scope.nodes.size());
    NodeSet is_control_output(scope.nodes.size());
    std::unordered_map<std::string, std::string> values;
    for (Return& entry : ReturnsOf(function)) {
      if (entry.superseded) continue;
      if (const Node* node = scope.FindNode(ParseInput(entry.value, /*in_function=*/true).name))
        (entry.is_control ? is_control_output : facts.is_returned)[node->position] = true;
      if (!entry.is_control) values[entry.key] = std::move(entry.value);
    }
    for (const ArgDef& output : function.signature.outputs)
      facts.results.push_back(values[std::string(output.name)]);
    for (const Node* node : scope.nodes) {
      const bool is_stateful = node->type->op != nullptr && node->type->op->is_stateful;
      if ((is_stateful || is_control_output[node->position]) && HasSideEffect(*node))
        facts.effects.push_back(node);
    }
  }

  uint32_t Add(const Vertex& vertex, State state) {
    flow_.vertices.push_back(vertex);
    states_.push_back(state);
    return states_.size() - 1;
  }

  // Adds `count` numbered copies of `vertex`, and returns the first.
  uint32_t AddEach(size_t count, Vertex vertex, State state) {
    const uint32_t first = states_.size();
    for (vertex.index = 0; vertex.index < count; ++vertex.index) Add(vertex, state);
    return first;
  }

  uint32_t Enter(const Scope& scope, uint32_t arguments, uint64_t call_path) {
    const uint32_t instance = instances_.size();
    instances_.push_back({&scope, static_cast<uint32_t>(states_.size()), arguments, call_path});
    for (const Node* node : scope.nodes) {
      const uint32_t vertex =
          Add({.node = node, .name = node->name(), .call_path = call_path}, {.instance = instance});
      if (whole_ && scope.function != nullptr) Need(vertex);
    }
    if (scope.function != nullptr) entered_[scope.function] = true;
    return instance;
  }

  void Need(uint32_t vertex) {
    if (states_[vertex].fate != Fate::kDropped) return;
    states_[vertex].fate = Fate::kKept;
    pending_.push_back(vertex);
  }

  bool Run() {
    while (!pending_.empty() && states_.size() <= most_vertices_) {
      interrupt_.Poll();
      const uint32_t vertex = pending_.back();
      pending_.pop_back();
      Connect(vertex);
    }
    return pending_.empty();
  }

  void NeedAllButSaver() {
    std::vector<const Node*> savers;
    for (const Endpoint& endpoint : EndpointsAround(graph_)) {
      if (endpoint.place == Endpoint::kSaver)
        savers.push_back(FindEndpointNode(graph_.scope, endpoint.text));
    }
    const NodeSet for_saver = AncestryOf(graph_.scope, savers, interrupt_).nodes;
    for (uint32_t position = for_saver.size(); position-- > 0;) {
      if (!for_saver[position]) Need(position);
    }
  }

  // Functions without a caller come first, so that their callees are inlined in any order of the
  // library.
  bool NeedUncalledFunctions() {
    std::unordered_map<const Function*, bool> is_called;
    if (!graph_.functions.empty()) {
      for (const Call& call : CallsIn(graph_)) is_called[call.callee] = true;
    }
    for (const bool called : {false, true}) {
      for (const Function* function : graph_.functions) {
        if (is_called[function] != called || entered_[function]) continue;
        Need(SharedFunction(*function));
        if (!Run()) return false;
      }
    }
    return true;
  }

  uint32_t Output(const Root& root) {
    const uint32_t vertex = Add({.name = root.name, .role = Role::kOutput}, {.fate = Fate::kKept});
    data_ = {TensorNamed(0, root.tensor)};
    others_.clear();
    SetEdges(vertex);
    return vertex;
  }

  uint32_t AddFunction(const Function& function, std::string_view name, uint64_t call_path) {
    const Vertex part = {.function = &function, .call_path = call_path, .role = Role::kArgument};
    const std::span<const ArgDef> inputs = function.signature.inputs;
    const uint32_t arguments = AddEach(inputs.size(), part, {});
    for (size_t i = 0; i < inputs.size(); ++i) {
      flow_.vertices[arguments + i].name = inputs[i].name;
      if (whole_) Need(arguments + i);
    }
    const uint32_t instance = Enter(function.scope, arguments, call_path);
    return Add({.function = &function, .name = name, .role = Role::kFunction},
               {.instance = instance});
  }

  uint32_t SharedFunction(const Function& function) {
    uint32_t& shared = facts_[&function].shared;
    if (shared == kNoVertex)
      shared = AddFunction(function, function.name(), HashOfStem(function.name()));
    return shared;
  }

  uint32_t SavedFunction(const Root& root) {
    const uint32_t vertex = AddFunction(*root.function, root.name, root.key);
    const size_t count = root.function->signature.inputs.size();
    const size_t captures = std::min(count, root.captures.size());
    const uint32_t first = instances_.back().arguments + count - captures;
    for (uint32_t i = 0; i < captures; ++i) {
      if (root.captures[i] == nullptr) continue;
      flow_.vertices[first + i].role = Role::kAlias;
      captured_[first + i] = root.captures[i]->position;
    }
    Need(vertex);
    return vertex;
  }

  // Returns the functions to inline for `node`, or none if it is to stay a call.
  std::vector<const Function*> InlinedCallees(const Node& node, CallKind kind) {
    std::vector<const Function*> callees;
    for (const Call& call : CallsOf(node)) {
      if (call.callee == nullptr || !HasFixedArguments(*call.callee)) return {};
      const FunctionFacts& facts = facts_[call.callee];
      const bool may_recur = facts.callers == 1 && entered_[call.callee];
      if (facts.callers > 1 || may_recur) return {};
      callees.push_back(call.callee);
    }
    const size_t expected = kind == CallKind::kDirect ? 1 : 2;
    if (kind != CallKind::kBranch && callees.size() != expected) return {};
    const auto has_other_arity = [&](const Function* callee) {
      return callee->signature.inputs.size() != callees[0]->signature.inputs.size();
    };
    if (std::ranges::any_of(callees, has_other_arity)) return {};
    return callees;
  }

  // Returns the inlined call that the vertex of a node makes, or null.
  InlinedCall* Inline(uint32_t vertex) {
    const Vertex caller = flow_.vertices[vertex];
    if (!caller.node->type->refers_to_functions()) return nullptr;
    if (!std::exchange(states_[vertex].is_examined, true)) {
      const CallKind kind = CallKindOf(*caller.node->type);
      const std::vector<const Function*> callees = kind != CallKind::kNone
                                                       ? InlinedCallees(*caller.node, kind)
                                                       : std::vector<const Function*>();
      if (!callees.empty()) EnterCallees(vertex, kind, callees);
    }
    return states_[vertex].call != kNoCall ? &calls_[states_[vertex].call] : nullptr;
  }

  void EnterCallees(uint32_t vertex, CallKind kind, const std::vector<const Function*>& callees) {
    states_[vertex].call = calls_.size();
    const State state = {.instance = states_[vertex].instance, .call = states_[vertex].call};
    const Vertex caller = flow_.vertices[vertex];
    Vertex part = {.node = caller.node, .name = caller.name, .call_path = caller.call_path};
    const OpDef& signature = callees[0]->signature;
    InlinedCall& call = calls_.emplace_back(InlinedCall{.kind = kind, .caller = vertex});
    part.role = kind == CallKind::kLoop ? Role::kLoopVariable : Role::kAlias;
    call.arguments = AddEach(signature.inputs.size(), part, state);
    part.role = kind == CallKind::kLoop     ? Role::kLoopResult
                : kind == CallKind::kBranch ? Role::kBranchResult
                                            : Role::kAlias;
    call.result_count = (kind == CallKind::kLoop ? signature.inputs : signature.outputs).size();
    call.results = AddEach(call.result_count, part, state);
    call.first_instance = instances_.size();
    call.instance_count = callees.size();
    // The exporter numbers the calls of the signatures in no fixed order.
    const uint64_t path = state.instance == 0 && !whole_
                              ? Mix(owner_, HashOfStem(caller.name))
                              : Mix(caller.call_path, HashText(caller.name));
    for (size_t i = 0; i < callees.size(); ++i)
      Enter(callees[i]->scope, call.arguments, Mix(path, i));
  }

  Edge Undefined(std::string_view name) {
    const auto [found, is_new] = undefined_.try_emplace(name);
    if (is_new) found->second = Add({.name = name, .role = Role::kUndefined}, {});
    return {found->second, 0};
  }

  Edge OutputOf(uint32_t instance, const Node& node, uint32_t port) {
    const uint32_t vertex = instances_[instance].nodes + node.position;
    const InlinedCall* call = Inline(vertex);
    if (call != nullptr && port < call->result_count) return {call->results + port, 0};
    return {vertex, port};
  }

  // Appends the tensors that `symbol:output:index` stands for.
  void AppendTensors(uint32_t instance, const Symbol& symbol, const Source& source,
                     std::string_view output, int32_t index, std::vector<Edge>& edges) {
    const uint32_t written = std::max(index, 0);
    if (symbol.argument >= 0) {
      edges.push_back({instances_[instance].arguments + symbol.argument, written});
    } else if (symbol.node == nullptr) {
      edges.push_back({Undefined(symbol.name()).from, written});
    } else if (output.empty()) {
      edges.push_back(OutputOf(instance, *symbol.node, written));
    } else if (source.found() && source.count <= kMaxExpandedInputs) {
      for (int64_t i = 0; i < source.count; ++i)
        edges.push_back(OutputOf(instance, *symbol.node, source.first + i));
    } else {
      // The op is unknown, so the name of its output has to stand for a number.
      const uint32_t port = Mix(HashText(output), index) % (Edge::kColocation / 2);
      edges.push_back({instances_[instance].nodes + symbol.node->position, port});
    }
  }

  Edge TensorNamed(uint32_t instance, std::string_view text) {
    const Scope& scope = *instances_[instance].scope;
    const InputSpelling input = ParseInput(text, scope.function != nullptr);
    const Symbol* symbol = scope.FindSymbol(input.name);
    std::vector<Edge> edges;
    if (symbol != nullptr)
      AppendTensors(instance, *symbol, Resolve(scope, input), input.output, input.index, edges);
    return edges.empty() ? Undefined("") : edges.front();
  }

  Edge ResultOf(uint32_t instance, uint32_t index) {
    const FunctionFacts& facts = facts_[instances_[instance].scope->function];
    return index < facts.results.size() ? TensorNamed(instance, facts.results[index])
                                        : Undefined("");
  }

  void AppendDataInputs(uint32_t instance, const Node& node, std::vector<Edge>& edges) {
    for (const Reference& input : node.inputs()) {
      if (!input.is_data()) continue;
      const bool names_output = input.output_id != 0;
      AppendTensors(instance, *input.symbol, names_output ? Resolve(input) : Source(),
                    names_output ? input.output_name() : "", input.index, edges);
    }
  }

  Edge InputOf(InlinedCall& call, uint32_t index) {
    if (!call.inputs) {
      AppendDataInputs(states_[call.caller].instance, *flow_.vertices[call.caller].node,
                       call.inputs.emplace());
    }
    return index < call.inputs->size() ? (*call.inputs)[index] : Undefined("");
  }

  void AddEffects(uint32_t instance) {
    for (const Node* effect : facts_[instances_[instance].scope->function].effects)
      others_.push_back({instances_[instance].nodes + effect->position, kEffectPort});
  }

  void ConnectCall(uint32_t vertex, InlinedCall& call) {
    // Any output of a top-level node can be fetched.
    const bool may_be_fetched = whole_ && states_[vertex].instance == 0;
    for (uint32_t i = 0; may_be_fetched && i < call.result_count; ++i) Need(call.results + i);
    if (call.kind == CallKind::kBranch) {
      data_.push_back(InputOf(call, 0));
      Vertex branch = flow_.vertices[vertex];
      branch.role = Role::kBranch;
      const uint32_t first = AddEach(call.instance_count, branch, states_[vertex]);
      for (uint32_t i = 0; i < call.instance_count; ++i) {
        states_[first + i].fate = Fate::kDropped;
        data_.push_back({first + i, 0});
      }
      return;
    }
    if (call.kind == CallKind::kLoop) data_.push_back(ResultOf(call.first_instance + 1, 0));
    for (uint32_t i = 0; i < call.instance_count; ++i) AddEffects(call.first_instance + i);
    if (call.kind != CallKind::kDirect) return;
    if (may_be_fetched) {
      for (uint32_t i = 0; i < call.result_count; ++i) data_.push_back({call.results + i, 0});
    } else {
      const Node& node = *flow_.vertices[vertex].node;
      const bool is_plain =
          node.type->device.empty() && std::ranges::all_of(node.inputs(), &Reference::is_data) &&
          std::ranges::all_of(hasher_.AttrsOf(node),
                              [](const ComparedAttr& attr) { return attr.name == "f"; });
      if (is_plain) states_[vertex].fate = Fate::kKeptIfAwaited;
    }
  }

  void ConnectNode(uint32_t vertex) {
    const Node& node = *flow_.vertices[vertex].node;
    const uint32_t instance = states_[vertex].instance;
    if (InlinedCall* call = Inline(vertex)) {
      ConnectCall(vertex, *call);
    } else {
      AppendDataInputs(instance, node, data_);
      for (const Call& made : CallsOf(node)) {
        if (made.callee != nullptr) data_.push_back({SharedFunction(*made.callee), 0});
      }
    }
    for (const Reference& input :
         std::span(node.references, node.input_count + node.colocation_count)) {
      if (input.is_data()) continue;
      const Symbol& symbol = *input.symbol;
      // Freezing leaves colocations with nodes that are gone, and they have no effect.
      if (!input.is_control() && symbol.node == nullptr) continue;
      const uint32_t from = symbol.argument >= 0 ? instances_[instance].arguments + symbol.argument
                            : symbol.node != nullptr
                                ? instances_[instance].nodes + symbol.node->position
                                : Undefined(symbol.name()).from;
      others_.push_back({from, input.is_control() ? Edge::kControl : Edge::kColocation});
    }
    // The exporter wraps each result in an Identity, which waits for a NoOp of all side effects.
    const Function* function = node.scope->function;
    if (function == nullptr) return;
    if (node.op() == "NoOp") states_[vertex].fate = Fate::kKeptIfAwaited;
    if (node.op() == "Identity" && data_.size() == 1 && facts_[function].is_returned[node.position])
      flow_.vertices[vertex].role = Role::kAlias;
  }

  void ConnectPartOfCall(uint32_t vertex, InlinedCall& call) {
    const Role role = flow_.vertices[vertex].role;
    const uint32_t index = flow_.vertices[vertex].index;
    if (role == Role::kBranch) {
      AddEffects(call.first_instance + index);
    } else if (role == Role::kLoopVariable) {
      data_ = {InputOf(call, index), ResultOf(call.first_instance, index)};
    } else if (role == Role::kLoopResult) {
      data_ = {{call.arguments + index, 0}, {call.caller, 0}};
    } else if (role == Role::kBranchResult) {
      data_ = {{call.caller, 0}};
      for (uint32_t i = 0; i < call.instance_count; ++i)
        data_.push_back(ResultOf(call.first_instance + i, index));
    } else if (vertex < call.results) {
      data_ = {InputOf(call, index + (call.kind == CallKind::kBranch ? 1 : 0))};
    } else {
      data_ = {ResultOf(call.first_instance, index)};
      others_ = {{call.caller, Edge::kControl}};
    }
  }

  void Connect(uint32_t vertex) {
    data_.clear();
    others_.clear();
    const State state = states_[vertex];
    const Role role = flow_.vertices[vertex].role;
    if (role == Role::kNode) {
      ConnectNode(vertex);
    } else if (state.call != kNoCall) {
      ConnectPartOfCall(vertex, calls_[state.call]);
    } else if (role == Role::kAlias) {
      data_ = {{captured_.at(vertex), 0}};
    } else if (role == Role::kFunction) {
      const size_t count = flow_.vertices[vertex].function->signature.outputs.size();
      for (uint32_t i = 0; i < count; ++i) data_.push_back(ResultOf(state.instance, i));
      AddEffects(state.instance);
    }
    SetEdges(vertex);
  }

  void SetEdges(uint32_t vertex) {
    Vertex& user = flow_.vertices[vertex];
    user.first_edge = flow_.edges.size();
    user.data_count = data_.size();
    user.edge_count = data_.size() + others_.size();
    for (const std::vector<Edge>* edges : {&data_, &others_}) {
      for (const Edge& edge : *edges) {
        flow_.edges.push_back(edge);
        if (edge.port != Edge::kColocation) Need(edge.from);
      }
    }
  }

  const Graph& graph_;
  const bool whole_;
  const Interrupt& interrupt_;
  size_t most_vertices_ = SIZE_MAX;
  uint64_t owner_ = 0;  // That of the root that is being followed.
  AttrHasher hasher_;
  Dataflow flow_;
  std::vector<State> states_;
  std::vector<Instance> instances_;
  std::deque<InlinedCall> calls_;
  std::unordered_map<const Function*, FunctionFacts> facts_;
  std::unordered_map<const Function*, bool> entered_;
  std::unordered_map<std::string_view, uint32_t> undefined_;
  std::unordered_map<uint32_t, uint32_t> captured_;
  std::vector<uint32_t> pending_;
  std::vector<Edge> data_;  // These two are the edges of the vertex that is being connected.
  std::vector<Edge> others_;
};

}  // namespace

std::string TypeOfArgument(const Vertex& argument) {
  const ArgDef& arg = argument.function->signature.inputs[argument.index];
  return ToString(arg).substr(arg.name.size() + std::string_view(": ").size());
}

std::optional<Dataflow> DataflowOf(const Graph& graph, std::span<const Root> roots,
                                   std::span<const Node* const> inputs, bool whole,
                                   Inlining inlining, const Interrupt& interrupt) {
  return DataflowBuilder(graph, whole, inlining, interrupt).Build(roots, inputs);
}

}  // namespace graphdef::diff
