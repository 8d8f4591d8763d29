#include "core/refactor/inline.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "core/graph/calls.h"
#include "core/graph/edges.h"
#include "core/graph/execution.h"
#include "core/graph/model.h"
#include "core/graph/returns.h"
#include "core/text/quote.h"

namespace graphdef::refactor {
namespace {

// Calls can nest so that each level doubles the number of nodes.
constexpr size_t kMostNodesAfterInlining = 4'000'000;

struct Callee {
  const Function* function = nullptr;  // Null if the library lacks it.
  std::vector<Attr> bindings;
};

Callee CalleeNamed(const MutableNode& node, const FuncValue& func) {
  return {node.scope().origin().graph->FindFunction(func.name),
          {func.attrs.begin(), func.attrs.end()}};
}

Callee CalleeOf(const MutableNode& call) {
  const NodeType& type = call.type();
  if (type.callee == nullptr) return CalleeNamed(call, *type.Func("f"));
  Callee callee{type.callee};
  for (const Attr* attr : type.attrs) callee.bindings.push_back(*attr);
  return callee;
}

bool HasTrueAttr(const Function& function, std::string_view key) {
  const Model& model = *function.scope.model;
  return std::ranges::any_of(model.FieldsOf(*function.scope.container, "attr"),
                             [&](const Block* block) {
                               const Tree tree = model.document().Parse(*block);
                               return tree.field().Child("key").String() == key &&
                                      tree.field().Child("value").Child("b").Int() != 0;
                             });
}

std::string WhyBodyDoesNotFit(const MutableNode& node, const Callee& callee, size_t arguments) {
  if (callee.function == nullptr) return "the library does not have its function";
  const Instantiation instantiation(*callee.function, callee.bindings);
  const Scope& body = callee.function->scope;
  if (const std::string why = MutableScope::WhyNotLoadable(body, &instantiation); !why.empty()) {
    return fmt::format("in its function, {}", why);
  }
  if (instantiation.arguments().size() != static_cast<int64_t>(arguments) ||
      instantiation.results().size() != node.type().outputs.size()) {
    return "its inputs or outputs do not match those of its function";
  }
  if (node.scope().id_limit() + body.nodes.size() > kMostNodesAfterInlining) {
    return fmt::format("the graph would have more than {} nodes", kMostNodesAfterInlining);
  }
  return "";
}

// Returns whether running the node does more than compute its outputs.
bool HasSideEffects(const NodeType& type) {
  constexpr auto kReaders = std::to_array<std::string_view>(
      {"ReadVariableOp", "ResourceGather", "ResourceGatherNd", "VarHandleOp", "VariableShape"});
  return type.op != nullptr && type.op->is_stateful &&
         std::ranges::count(kReaders, type.op_name) == 0;
}

MutableNode& AddIdentity(const MutableNode& before, std::string name, Output input) {
  return before.scope().Add({.name = std::move(name),
                             .op = "Identity",
                             .inputs = {input},
                             .attrs = {{"T", TypeAttrText(input.dtype())}}},
                            &before);
}

// Returns what goes in front of the names of the body. A call whose name TensorFlow made up, such
// as `StatefulPartitionedCall_1`, adds only its name scope, unless the body's scopes are then
// taken.
std::string PrefixFor(const MutableNode& call, const Function& function) {
  const std::string& name = call.name();
  const std::string outer = name.substr(0, name.rfind('/') + 1);
  std::string_view leaf = std::string_view(name).substr(outer.size());
  leaf = leaf.substr(0, leaf.find_last_not_of("_0123456789") + 1);
  const auto is_taken = [&](const Node* node) {
    return node->name().find('/') != std::string_view::npos &&
           call.scope().Find(outer + std::string(node->name())) != nullptr;
  };
  const bool is_free =
      IsPartitionedCall(leaf) && std::ranges::none_of(function.scope.nodes, is_taken);
  return is_free ? outer : name + "/";
}

class Inliner {
 public:
  Inliner(MutableNode& call, const Callee& callee, std::span<const Output> arguments)
      : call_(call),
        scope_(call.scope()),
        function_(*callee.function),
        instantiation_(function_, callee.bindings),
        prefix_(PrefixFor(call, function_)),
        arguments_(arguments.begin(), arguments.end()) {}

  std::vector<MutableNode*> Run() {
    PassArguments();
    copies_ = scope_.Import(function_.scope, prefix_, &call_, &instantiation_, arguments_);
    for (MutableNode* copy : copies_) Adopt(*copy);
    ReadReturns();
    ReplaceCall();
    return std::move(copies_);
  }

 private:
  // A call starts after its control inputs, and only if it is not dead. In a graph with Switch or
  // Enter nodes, the body must therefore depend on every input of the call.
  void PassArguments() {
    gate_ = call_.controls();
    const bool may_be_dead = scope_.has_dataflow_control();
    for (size_t index = 0; index < arguments_.size(); ++index) {
      Output& argument = arguments_[index];
      // A control edge cannot tell the outputs of a Switch apart, and a ref must be read once.
      if (argument.node->type().flow == FlowRole::kSwitch || IsRef(argument.dtype())) {
        const ArgRange& range = *instantiation_.arguments().ArgAt(static_cast<int64_t>(index));
        argument = {&AddIdentity(call_, prefix_ + std::string(range.def->name), argument)};
        argument.node->SetControls(call_.controls());
      }
      if (may_be_dead) gate_.push_back(argument.node);
    }
    // The predicate of an If, or the index of a Case, is not an argument of the branch.
    if (may_be_dead && call_.inputs().size() > arguments_.size()) {
      gate_.push_back(&AddIdentity(call_, prefix_ + "branch", call_.inputs().front()));
    }
    if (gate_.size() > 1) {
      gate_ = {&scope_.Add({.name = prefix_ + "inputs", .op = "NoOp", .controls = gate_}, &call_)};
    }
  }

  void Adopt(MutableNode& copy) {
    const Node& origin = *copy.origin();
    const auto is_from_body = [](const Reference& input) { return input.target() != nullptr; };
    if (std::ranges::none_of(origin.inputs(), is_from_body)) {
      for (MutableNode* control : gate_) copy.AddControl(*control);
    }
    if (copy.type().device.empty()) copy.SetDevice(call_.type().device);
    // Two copies of one loop must not share a frame.
    if (copy.type().flow == FlowRole::kEnter) {
      const std::string frame(copy.type().String("frame_name").value_or(""));
      copy.SetAttr("frame_name", "s: " + StringLiteral(call_.name() + "/" + frame));
    }
    copy.AddDebugInfo(origin.name(), function_.name());
  }

  void ReadReturns() {
    std::map<std::string, std::string, std::less<>> values;
    for (const Return& entry : ReturnsOf(function_)) {
      if (entry.superseded) continue;
      if (!entry.is_control) {
        values[entry.key] = entry.value;
      } else {
        effects_.push_back(copies_[function_.scope.FindNode(entry.value)->position]);
      }
    }
    for (const ArgRange& result : instantiation_.results().args) {
      const Source source =
          Resolve(function_.scope, ParseInput(values[std::string(result.def->name)], true),
                  &instantiation_);
      if (!source.found() || source.count != result.count) {
        throw Refusal(fmt::format("the function {} does not return its output {}",
                                  Quoted(function_.name()), Quoted(result.def->name)));
      }
      for (const Output output : MutableScope::OutputsOf(source, copies_, arguments_)) {
        results_.push_back(output);
      }
    }
    // TensorFlow also runs the stateful nodes that no return depends on.
    const NodeSet returned = NodesThatRun(function_);
    for (MutableNode* copy : copies_) {
      if (!returned[copy->origin()->position] && HasSideEffects(copy->type())) {
        effects_.push_back(copy);
      }
    }
  }

  void ReplaceCall() {
    const auto is_passed_through = [&](Output result) {
      return std::ranges::count(arguments_, result) > 0;
    };
    const bool has_control_users = std::ranges::any_of(call_.users(), [&](const MutableNode* user) {
      return std::ranges::count(user->controls(), &call_) > 0;
    });
    if (results_.empty() || std::ranges::any_of(results_, is_passed_through)) {
      effects_.insert(effects_.end(), gate_.begin(), gate_.end());
    }
    if (effects_.empty() && !has_control_users && call_.has_users() && !call_.is_pinned()) {
      for (int64_t port = 0; port < std::ssize(results_); ++port) {
        scope_.ReplaceUses({&call_, port}, results_[port]);
      }
      return scope_.Remove(call_);
    }
    std::vector<DataType> types;
    for (int64_t port = 0; port < std::ssize(results_); ++port) {
      const DataType declared = call_.type().outputs.TypeAt(port);
      types.push_back(declared != DataType::kUnknown ? declared : results_[port].dtype());
    }
    if (types.empty()) {
      call_.Become("NoOp", {}, {});
    } else if (types.size() == 1) {
      call_.Become("Identity", results_, {{"T", TypeAttrText(types.front())}});
    } else {
      call_.Become("IdentityN", results_, {{"T", TypeListAttrText(types)}});
    }
    call_.SetControls(effects_);
  }

  MutableNode& call_;
  MutableScope& scope_;
  const Function& function_;
  Instantiation instantiation_;
  std::string prefix_;
  std::vector<Output> arguments_;
  std::vector<MutableNode*> gate_;  // What the nodes that start the body wait for.
  std::vector<MutableNode*> copies_;
  std::vector<Output> results_;
  std::vector<MutableNode*> effects_;  // What must have run when the call is done.
};

std::vector<MutableNode*> InlineBody(MutableNode& node, const Callee& callee,
                                     std::span<const Output> arguments) {
  if (const std::string why = WhyBodyDoesNotFit(node, callee, arguments.size()); !why.empty()) {
    throw Refusal(fmt::format("{} cannot be inlined: {}", Quoted(node.name()), why));
  }
  return Inliner(node, callee, arguments).Run();
}

bool CallsItself(const Function& function) {
  std::set<const Function*> seen;
  for (std::vector<const Function*> pending = {&function}; !pending.empty();) {
    const Function& caller = *pending.back();
    pending.pop_back();
    for (const Node* node : caller.scope.nodes) {
      for (const Call& call : CallsOf(*node)) {
        if (call.callee == &function) return true;
        if (call.callee != nullptr && seen.insert(call.callee).second) {
          pending.push_back(call.callee);
        }
      }
    }
  }
  return false;
}

// Returns why a call that could be inlined should stay, unless the user names it.
std::string WhyCallStays(const MutableNode& call, const Function& function) {
  if (IsCompiledByXla(call.type()) || HasTrueAttr(function, "_XlaMustCompile")) {
    return "XLA compiles it";
  }
  if (call.type().Bool("_noinline").value_or(false) || HasTrueAttr(function, "_noinline")) {
    return "it is marked _noinline";
  }
  return CallsItself(function) ? "its function is recursive" : "";
}

}  // namespace

bool IsCall(const NodeType& type) {
  return type.callee != nullptr || (IsPartitionedCall(type.op_name) && type.Func("f") != nullptr);
}

std::string WhyNotInlinable(const MutableNode& call) {
  return WhyBodyDoesNotFit(call, CalleeOf(call), call.inputs().size());
}

std::vector<MutableNode*> InlineCall(MutableNode& call) {
  return InlineBody(call, CalleeOf(call), call.inputs());
}

std::vector<MutableNode*> InlineBranch(MutableNode& node, const FuncValue& branch,
                                       std::span<const Output> arguments) {
  return InlineBody(node, CalleeNamed(node, branch), arguments);
}

InlinedCalls InlineCalls(MutableScope& scope) {
  InlinedCalls inlined;
  const std::vector<MutableNode*> nodes = scope.nodes();
  for (std::deque<MutableNode*> pending(nodes.begin(), nodes.end()); !pending.empty();) {
    MutableNode& call = *pending.front();
    pending.pop_front();
    if (!IsCall(call.type())) continue;
    const Callee callee = CalleeOf(call);
    std::string why = WhyBodyDoesNotFit(call, callee, call.inputs().size());
    if (why.empty()) why = WhyCallStays(call, *callee.function);
    if (!why.empty()) {
      inlined.kept.push_back(fmt::format("the call {} stays: {}", Quoted(call.name()), why));
      continue;
    }
    for (MutableNode* copy : Inliner(call, callee, call.inputs()).Run()) pending.push_back(copy);
    ++inlined.count;
  }
  return inlined;
}

InlinedCalls InlineAllCalls(GraphEditor& editor) {
  InlinedCalls all = InlineCalls(editor.top());
  editor.RemoveUnusedFunctions();
  for (const Function* function : editor.graph().functions) {
    const Scope& body = function->scope;
    const auto is_call = [](const Node* node) { return IsCall(*node->type); };
    if (std::ranges::none_of(body.nodes, is_call) || IsGeneric(*function)) continue;
    if (!MutableScope::WhyNotLoadable(body).empty()) continue;
    const InlinedCalls inlined = InlineCalls(editor.Edit(body));
    all.count += inlined.count;
    all.kept.insert(all.kept.end(), inlined.kept.begin(), inlined.kept.end());
  }
  if (editor.Commit()) editor.RemoveUnusedFunctions();
  return all;
}

}  // namespace graphdef::refactor
