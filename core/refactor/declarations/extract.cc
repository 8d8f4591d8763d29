#include "core/refactor/extract.h"
#include "core/refactor/declaration.h"
#include "core/text/quote.h"

namespace graphdef::refactor::extract {
namespace {

Refactoring Run(const Request& request) {
  std::vector<std::string> outputs = request.List("outputs");
  const Function* function = request.Text("function").empty() ? nullptr : &request.function();
  if (outputs.empty() && request.cursor) {
    outputs.emplace_back(request.node_at_cursor().name());
    function = request.node_at_cursor().scope->function;
  }
  return Extract(request.analysis, request.graph,
                 {request.List("inputs"), outputs, request.Has("keepInitializers"), function});
}

std::string ActionTitle(const Model& model, Offset cursor) {
  const Node* node = IntactNodeAt(model, cursor);
  if (node == nullptr || node->scope->graph->scope.nodes.empty()) return "";
  return "Keep only what " + Quoted(node->name()) + " needs";
}

}  // namespace

extern const Declaration kRefactor{
    .name = "extract",
    .summary = "Keep what some outputs need, cut at some inputs",
    .examples = {"edit extract --inputs batch:0 --outputs logits train.pbtxt -o infer.pbtxt"},
    .parameters = {{.key = "outputs",
                    .type = ValueType::kList,
                    .usage = "--outputs NODES",
                    .help = "Nodes or tensors to keep",
                    .required = true,
                    .prompt = "The outputs to keep",
                    .prefill = Prefill::kName,
                    .names = Names::kTensors},
                   {.key = "inputs",
                    .type = ValueType::kList,
                    .usage = "--inputs TENSORS",
                    .help = "Tensors that become Placeholders",
                    .prompt = "The tensors that become Placeholders, if any",
                    .names = Names::kTensors},
                   {.key = "function",
                    .usage = "--function NAME",
                    .help = "Look the names up in this function's body first"},
                   {.key = "keepInitializers",
                    .type = ValueType::kFlag,
                    .usage = "--keep-initializers",
                    .help =
                        "Keep what initializes or restores the remaining variables and tables"}},
    .run = Run,
    .action_kind = "refactor.extract",
    .action_title = ActionTitle,
};

}  // namespace graphdef::refactor::extract
