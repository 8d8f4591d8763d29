#include "core/refactor/optimize/set_input.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/graph/calls.h"
#include "core/graph/name_syntax.h"
#include "core/graph/outputs.h"
#include "core/names/lookup.h"
#include "core/names/reachable_functions.h"
#include "core/refactor/constant.h"
#include "core/refactor/cut_meta_graph.h"
#include "core/refactor/inline.h"
#include "core/refactor/optimize/interface.h"
#include "core/refactor/optimize/passes.h"
#include "core/schema/schema.h"
#include "core/shapes/shape_inference.h"
#include "core/syntax/parser.h"
#include "core/text/quote.h"

namespace graphdef::refactor {
namespace {

using passes::PassContext;

const Node& InputNamed(const Graph& graph, std::string_view name) {
  const Node* node = FindEndpointNode(graph.scope, name);
  if (node == nullptr || !IsInputOp(node->op())) {
    for (const Endpoint& endpoint : EndpointsAround(graph)) {
      if (endpoint.place != Endpoint::kSignatureInput || endpoint.key != name) continue;
      node = FindEndpointNode(graph.scope, endpoint.text);
      break;
    }
  }
  if (node == nullptr) node = &NodeNamed(graph.scope, name);
  if (!IsInputOp(node->op()) || node->op() == "_Arg") {
    throw InputError(
        fmt::format("{} is a {}, not a placeholder; `edit extract --inputs` makes it one",
                    Quoted(node->name()), Printable(node->op())));
  }
  return *node;
}

// Returns the fields of the TensorProto that `value` stands for as the value of `input`.
std::string FieldsForInput(const Analysis& analysis, const Node& input, std::string_view value) {
  const shapes::Dims declared(analysis.shapes().OutputShape(input, 0));
  std::string fields = TensorFields(value, input.type->Type("dtype"), declared.view());
  Arena arena;
  const Tree tensor = ParseMessage(fields, FindMessage("TensorProto"));
  const shapes::Dims shape(DecodeTensor(tensor.root(), arena).shape);
  if (!shapes::Merged(declared, shape)) {
    throw InputError(fmt::format("the value has the shape {}, but {} has {}", ToString(shape),
                                 Quoted(input.name()), ToString(declared)));
  }
  return fields;
}

bool IsBranching(const NodeType& type) {
  const std::string_view op = type.op_name;
  return type.flow == FlowRole::kSwitch || op == "If" || op == "StatelessIf" || op == "Case" ||
         op == "StatelessCase";
}

class InputSetter {
 public:
  InputSetter(const Analysis& analysis, const Graph& graph) : editor_(analysis, graph) {}

  Refactoring Run(const std::vector<std::string>& assignments) {
    const size_t nodes_before = editor_.graph().scope.nodes.size();
    for (const Node* node : editor_.graph().scope.nodes) old_names_.emplace(node->name());
    for (const std::string& assignment : assignments) Assign(assignment);
    RemoveFromSignatures();
    RemoveBranches();
    RemoveFromCollections();
    const size_t functions = editor_.RemoveUnusedFunctions();

    notes_.insert(notes_.begin(),
                  fmt::format("resolved {}; the graph had {} and has {}{}",
                              Counted(resolved_, "Switch, If or Case node"),
                              Counted(nodes_before, "node"), editor_.graph().scope.nodes.size(),
                              functions > 0 ? "; removed " + Counted(functions, "function") : ""));
    if (const MetaGraph* meta = editor_.graph().meta_graph;
        meta != nullptr && meta->object_graph != nullptr) {
      notes_.emplace_back(
          "the functions that `tf.saved_model.load` calls still take the input; only "
          "the signatures that Serving and `edit freeze` use have changed");
    }
    if (!lost_effects_.empty()) {
      notes_.push_back(
          "only a removed branch needed these nodes, which changed state on every run: " +
          Joined(lost_effects_));
    }
    return editor_.Finish(std::move(notes_));
  }

 private:
  void Assign(std::string_view assignment) {
    const size_t equals = assignment.find('=');
    if (equals == std::string_view::npos) {
      throw InputError(
          fmt::format("{} is not NAME=VALUE, such as is_training=false", Quoted(assignment)));
    }
    const Node& input = InputNamed(editor_.graph(), assignment.substr(0, equals));
    const auto value = FieldsForInput(editor_.analysis(), input, assignment.substr(equals + 1));
    if (!values_.emplace(input.name(), value).second) {
      throw InputError(fmt::format("{} is given two values", Quoted(input.name())));
    }
  }

  void RemoveFromSignatures() {
    const Model& model = editor_.analysis().model();
    for (const Endpoint& endpoint : EndpointsAround(editor_.graph())) {
      const std::string name(ParseInput(endpoint.text, /*in_function=*/false).name);
      if (endpoint.place != Endpoint::kSignatureInput || !values_.contains(name)) continue;
      const Tree tree = model.document().Parse(*endpoint.block);
      editor_.edits().Remove(tree.field().Child("value").Entry("inputs", endpoint.key));
      notes_.push_back(fmt::format("the signature {} no longer has the input {}",
                                   Quoted(endpoint.owner), Quoted(endpoint.key)));
    }
    editor_.Commit();
  }

  // Returns the nodes whose outputs depend on nothing but the set inputs and other constants.
  std::set<MutableNode*> ConstantUsers(PassContext& context) const {
    std::set<MutableNode*> found;
    for (MutableNode* node : context.Analyze()) {
      const auto is_found = [&](Output input) { return found.contains(input.node); };
      if (values_.contains(node->name()) ||
          (std::ranges::any_of(node->inputs(), is_found) && context.ValueOf({node, 0}))) {
        found.insert(node);
      }
    }
    return found;
  }

  bool ReachesBranch(const MutableNode& call) const {
    std::vector<std::string_view> callees;
    if (call.type().callee != nullptr) callees.push_back(call.op());
    for (const Attr* attr : call.type().attrs) {
      for (const FuncValue& callee : attr->value.funcs()) callees.push_back(callee.name);
    }
    return std::ranges::any_of(
        ReachableFunctions(editor_.graph(), {}, callees), [](const Function* function) {
          return std::ranges::any_of(function->scope.nodes,
                                     [](const Node* node) { return IsBranching(*node->type); });
        });
  }

  // Inlines the calls that pass a set input on towards a branch.
  size_t InlineCallsWithBranches(PassContext& context) const {
    size_t count = 0;
    const std::set<MutableNode*> constants = ConstantUsers(context);
    for (MutableNode* node : context.scope().nodes()) {
      const auto is_constant = [&](Output input) { return constants.contains(input.node); };
      if (!IsCall(node->type()) || std::ranges::none_of(node->inputs(), is_constant) ||
          !ReachesBranch(*node) || !WhyNotInlinable(*node).empty()) {
        continue;
      }
      InlineCall(*node);
      ++count;
    }
    return count;
  }

  // Returns the names that something other than a collection needs.
  std::set<std::string> RequiredNames() const {
    std::set<std::string> names;
    for (const std::string& fetch : editor_.analysis().options().fetches) {
      names.emplace(ParseInput(fetch, /*in_function=*/false).name);
    }
    for (const Block* block : GraphLevelBlocks(editor_.graph())) {
      if (block->field()->name == "collection_def") continue;
      ForEachSite(editor_.analysis().model(), *block, [&](const NameSite& site) {
        if (site.kind == NameKind::kNode && site.role == NameSite::kUse) names.emplace(site.name);
      });
    }
    return names;
  }

  void RemoveBranches() {
    constexpr int kMaxRounds = 64;
    MutableScope& top = editor_.top();
    PassContext context(editor_, top);
    context.KeepSinks();
    for (MutableNode* node : top.nodes()) {
      if (IsInputOp(node->op()) && !values_.contains(node->name())) context.Keep(*node);
    }
    passes::ProtectEndpoints(context);
    for (const auto& [name, fields] : values_) {
      MutableNode& input = *top.Find(name);
      input.Become("Const", {},
                   {{"dtype", input.AttrText("dtype")}, {"value", "tensor { " + fields + " }"}});
    }

    const std::set<std::string> required = RequiredNames();
    for (const std::string& name : required) {
      if (MutableNode* node = top.Find(name)) node->Pin();
    }
    const passes::BranchPolicy policy{
        .may_remove = [&](const MutableNode& node) { return !required.contains(node.name()); },
        .on_lost_effect =
            [&](const MutableNode& node) { lost_effects_.push_back(Quoted(node.name())); }};
    for (int round = 0; round < kMaxRounds; ++round) {
      const size_t calls = InlineCallsWithBranches(context);
      const size_t branches = passes::RemoveDeadBranches(context, policy);
      resolved_ += branches;
      if (calls + branches == 0) break;
    }

    const std::set<MutableNode*> constants = ConstantUsers(context);
    for (MutableNode* constant : constants) {
      if (context.IsPure(*constant)) top.ReplaceControlUses(*constant, {});
    }
    context.RemoveUnneeded();
    NoteRemainingBranches(constants);
    editor_.Commit();
  }

  void NoteRemainingBranches(const std::set<MutableNode*>& constants) {
    std::vector<std::string> names;
    for (const MutableNode* node : editor_.top().nodes()) {
      const auto is_constant = [&](Output input) { return constants.contains(input.node); };
      const size_t condition = passes::IsSwitch(*node) ? 1 : 0;
      const bool remains =
          IsBranching(node->type())
              ? condition < node->inputs().size() && is_constant(node->inputs()[condition])
              : node->type().refers_to_functions() &&
                    std::ranges::any_of(node->inputs(), is_constant) && ReachesBranch(*node);
      if (remains) names.push_back(Quoted(node->name()));
    }
    if (names.empty()) return;
    notes_.push_back(fmt::format(
        "both sides stay at {}: a signature or the saver names a node on the dead side, "
        "or the branch is in the function of a loop or of another branch",
        Joined(names)));
  }

  void RemoveFromCollections() {
    const Scope& scope = editor_.graph().scope;
    for (const Block* block : GraphLevelBlocks(editor_.graph())) {
      if (block->field()->name != "collection_def") continue;
      const auto is_gone = [&](const NameSite& site) {
        if (site.kind != NameKind::kNode || site.role != NameSite::kUse) return false;
        const Node* node = scope.FindNode(site.name);
        if (node == nullptr) return old_names_.contains(std::string(site.name));
        return node->op().ends_with("Identity") && ParseInput(site.text, false).index > 0;
      };
      if (RemoveFromCollection(*scope.model, *block, is_gone, editor_.edits()))
        editor_.edits().Remove(*block);
    }
  }

  GraphEditor editor_;
  std::map<std::string, std::string> values_;  // the fields of a TensorProto, by the input's name
  std::set<std::string> old_names_;
  size_t resolved_ = 0;
  std::vector<std::string> lost_effects_;
  std::vector<std::string> notes_;
};

}  // namespace

Refactoring SetInput(const Analysis& analysis, const Graph& graph,
                     const std::vector<std::string>& assignments) {
  if (assignments.empty()) throw InputError("give at least one NAME=VALUE");
  return InputSetter(analysis, graph).Run(assignments);
}

}  // namespace graphdef::refactor
