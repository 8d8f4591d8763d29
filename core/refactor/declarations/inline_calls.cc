#include <fmt/core.h>

#include "core/names/lookup.h"
#include "core/refactor/declaration.h"
#include "core/refactor/inline.h"
#include "core/text/quote.h"

namespace graphdef::refactor::inline_calls {
namespace {

InlinedCalls InlineNamed(const Request& request, GraphEditor& editor) {
  std::vector<const Node*> calls;
  for (const std::string& name : request.List("nodes")) {
    calls.push_back(&NodeNamed(request.scope(), name));
  }
  if (calls.empty()) calls.push_back(&request.node_at_cursor());
  InlinedCalls inlined;
  for (const Node* node : calls) {
    if (!IsCall(*node->type)) {
      throw InputError(fmt::format("{} is not a call: its op is {}", Quoted(node->name()),
                                   Printable(node->op())));
    }
    MutableNode& call = editor.Edit(*node->scope).Of(*node);
    if (call.is_removed() || !IsCall(call.type())) continue;  // It was named twice.
    InlineCall(call);
    ++inlined.count;
  }
  return inlined;
}

Refactoring Run(const Request& request) {
  GraphEditor editor(request.analysis, request.graph);
  const bool has_cursor = request.cursor && !request.Has("nodes");
  InlinedCalls inlined;
  if (has_cursor || !request.List("nodes").empty()) {
    inlined = InlineNamed(request, editor);
  } else if (!request.Text("function").empty()) {
    inlined = InlineCalls(editor.Edit(request.scope()));
  } else {
    inlined = InlineAllCalls(editor);
  }
  editor.RemoveUnusedFunctions();
  const size_t removed = request.graph.functions.size() - editor.graph().functions.size();
  std::string summary = "inlined " + Counted(inlined.count, "call");
  if (removed > 0) summary += ", and removed " + Counted(removed, "unused function");
  inlined.kept.insert(inlined.kept.begin(), std::move(summary));
  return editor.Finish(std::move(inlined.kept));
}

std::string ActionTitle(const Model& model, Offset cursor) {
  const Node* node = IntactNodeAt(model, cursor);
  return node != nullptr && IsCall(*node->type) ? "Inline the call " + Quoted(node->name()) : "";
}

}  // namespace

extern const Declaration kRefactor{
    .name = "inline",
    .summary = "Put the bodies of functions in place of their calls",
    .details =
        "The nodes of a body are named CALL/NAME, unless TensorFlow made up the name CALL. Without "
        "--nodes every call is inlined, except "
        "those that are recursive, marked _noinline or compiled by XLA. Functions that become "
        "unused are removed.",
    .examples = {"edit inline graph.pbtxt --in-place",
                 "edit inline --nodes dense/PartitionedCall graph.pbtxt"},
    .parameters = {{.key = "nodes",
                    .type = ValueType::kList,
                    .usage = "--nodes CALLS",
                    .help = "Inline only these calls",
                    .prompt = "The calls to inline, or none for all",
                    .prefill = Prefill::kName,
                    .names = Names::kCalls},
                   {.key = "function",
                    .usage = "--function NAME",
                    .help = "Work in this function's body"}},
    .run = Run,
    .action_kind = "refactor.inline",
    .action_title = ActionTitle,
};

}  // namespace graphdef::refactor::inline_calls
