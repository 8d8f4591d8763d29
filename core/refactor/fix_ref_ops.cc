#include "core/refactor/fix_ref_ops.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/graph/edges.h"
#include "core/graph/ref_ops.h"
#include "core/refactor/freeze_handles.h"
#include "core/refactor/prune.h"
#include "core/shapes/shape_inference.h"
#include "core/text/quote.h"

namespace graphdef::refactor {
namespace {

bool NeedsRef(const Reference& edge) {
  const Node& node = *edge.user;
  return edge.is_data() && IsRef(node.type->inputs.TypeAt(&edge - node.references));
}

void ReplaceRefOp(const Node& node, EditSet& edits) {
  const NodeSyntax syntax(node);
  edits.SetString(syntax.op(), NonRefEquivalent(node.op()));
  edits.RemoveAttr(syntax, "use_locking");
  edits.RemoveAttr(syntax, "validate_shape");
  if (node.op() == "Assign") edits.Remove(syntax.Of(node.inputs().front()));
}

bool IsRefOpWithoutVariable(const Node& node) {
  if (NonRefEquivalent(node.op()).empty()) return false;
  return std::ranges::any_of(node.inputs(), [](const Reference& edge) {
    if (!NeedsRef(edge)) return false;
    const DataType fed = Resolve(edge).TypeAt();
    return fed != DataType::kUnknown && !IsRef(fed);
  });
}

// Returns the notes, which are none if there was nothing to replace.
std::vector<std::string> ReplaceRefOps(const Graph& graph, EditSet& edits) {
  std::vector<const Node*> waiting;
  std::ranges::copy_if(graph.scope.nodes, std::back_inserter(waiting),
                       [](const Node* node) { return IsRefOpWithoutVariable(*node); });
  if (waiting.empty()) return {};

  NodeSubset replaced(graph.scope);
  std::map<std::string_view, int> counts;
  while (!waiting.empty()) {
    const Node& node = *waiting.back();
    waiting.pop_back();
    if (replaced.Has(node)) continue;
    replaced.Add(node);
    ReplaceRefOp(node, edits);
    ++counts[node.op()];
    // The node's outputs are no longer refs, so consumers that need a ref must be replaced too.
    for (const Reference* use : UsesOf(*node.symbol)) {
      if (NeedsRef(*use) && !NonRefEquivalent(use->user->op()).empty()) {
        waiting.push_back(use->user);
      }
    }
  }

  std::vector<std::string> changes;
  changes.reserve(counts.size());
  for (const auto& [op, count] : counts) {
    changes.push_back(fmt::format("{} {} to {}", count, op, NonRefEquivalent(op)));
  }
  return {"changed " + Joined(changes),
          "results may change: these ops no longer update any variable"};
}

// Returns the constants that stand where a variable's handle is expected.
std::vector<FrozenVariable> FrozenVariablesIn(GraphEditor& editor) {
  std::vector<FrozenVariable> variables;
  for (const Node* node : editor.graph().scope.nodes) {
    for (const size_t position : FrozenHandleInputs(*node)) {
      MutableNode& user = editor.top().Of(*node);
      const Output value = user.inputs()[position];
      if (std::ranges::count(variables, value, &FrozenVariable::tensor) == 0) {
        variables.push_back(
            {value, WithoutRef(value.dtype()),
             editor.analysis().shapes().OutputShape(*value.node->origin(), value.port)});
      }
      // Some freezers retype the call but not its function. Both must start from the handle.
      const ArgRange* list = user.type().inputs.ArgAt(static_cast<int64_t>(position));
      if (list == nullptr || list->types == nullptr) continue;
      std::vector<DataType> types(list->types, list->types + list->count);
      types[position - list->begin] = DataType::kResource;
      user.SetAttr(list->def->type_list_attr, TypeListAttrText(types));
    }
  }
  return variables;
}

void ReplaceFrozenHandles(GraphEditor& editor, std::vector<std::string>& notes) {
  const std::vector<FrozenVariable> variables = FrozenVariablesIn(editor);
  notes.push_back(fmt::format("the readers of {} now take the value and not a handle",
                              Counted(std::ssize(variables), "frozen variable")));
  std::set<std::string> dropped;
  for (const VariableUse& use : ReplaceHandlesWithValues(editor, variables)) {
    const MutableNode& user = *use.user;
    const Function* function = user.scope().origin().function;
    const std::string name =
        Quoted(user.name()) + (function != nullptr ? " in " + Quoted(function->name()) : "");
    if (user.op().starts_with("Assign") && user.op().ends_with("VariableOp")) {
      MutableNode& update = user.scope().Of(*user.origin());
      for (const Output input : std::vector(update.inputs())) update.AddControl(*input.node);
      update.Become("NoOp", {}, {});
      dropped.insert(name);
    } else if (!dropped.contains(name)) {
      throw Refusal(
          fmt::format("{} ({}) needs {} as a variable; run `edit freeze` on the original model, "
                      "with only the outputs for inference",
                      name, Printable(user.op()), Quoted(use.variable->name())));
    }
  }
  if (dropped.empty()) return;
  notes.push_back("results may change: these updates of a variable are now NoOps: " +
                  Joined({dropped.begin(), dropped.end()}));
}

}  // namespace

bool NeedsVariable(const Node& node) {
  return IsRefOpWithoutVariable(node) || !FrozenHandleInputs(node).empty();
}

Refactoring FixRefOps(const Analysis& analysis, const Graph& graph) {
  const auto takes_frozen_handle = [](const Node* node) {
    return !FrozenHandleInputs(*node).empty();
  };
  GraphEditor editor(analysis, graph);
  std::vector<std::string> notes = ReplaceRefOps(graph, editor.edits());
  editor.Commit();
  if (std::ranges::any_of(editor.graph().scope.nodes, takes_frozen_handle))
    ReplaceFrozenHandles(editor, notes);
  if (notes.empty())
    notes.emplace_back("nothing to fix: no op receives a value where it needs a variable");
  return editor.Finish(std::move(notes));
}

}  // namespace graphdef::refactor
