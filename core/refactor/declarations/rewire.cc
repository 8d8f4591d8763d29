#include "core/refactor/rewire.h"
#include "core/graph/dropout.h"
#include "core/refactor/declaration.h"

namespace graphdef::refactor::rewire {
namespace {

Refactoring Run(const Request& request) {
  const std::string from = request.Text("from");
  const std::string to = request.Text("to");
  const bool has_names = !from.empty() || !to.empty();
  if (!has_names && (request.Has("dropout") || request.cursor)) {
    return RemoveDropouts(request.analysis, request.graph);
  }
  if (from.empty() || to.empty() || request.Has("dropout")) {
    throw InputError("name the old tensor and the new one, or give --dropout and neither");
  }
  return RewireTensor(request.analysis, request.scope(), from, to);
}

std::string ActionTitle(const Model& model, Offset cursor) {
  const Node* node = IntactNodeAt(model, cursor);
  return node != nullptr && DropoutOf(*node) ? "Remove every dropout" : "";
}

}  // namespace

extern const Declaration kRefactor{
    .name = "rewire",
    .summary = "Point the consumers of one tensor at another",
    .details = "The nodes that this leaves unused are removed.",
    .examples = {"edit rewire dropout/SelectV2 relu graph.pbtxt",
                 "edit rewire --dropout frozen.pb --in-place"},
    .parameters = {{.key = "from",
                    .usage = "OLD",
                    .help = "The tensor that the consumers read now",
                    .prompt = "The tensor whose consumers move, such as dropout/SelectV2",
                    .prefill = Prefill::kName,
                    .names = Names::kTensors},
                   {.key = "to",
                    .usage = "NEW",
                    .help = "The tensor that they are to read",
                    .prompt = "The tensor that they are to read",
                    .names = Names::kTensors},
                   {.key = "function",
                    .usage = "--function NAME",
                    .help = "Work in this function's body"},
                   {.key = "dropout",
                    .type = ValueType::kFlag,
                    .usage = "--dropout",
                    .help = "Rewire the output of every dropout to its input"}},
    .run = Run,
    .action_kind = "refactor.rewrite",
    .action_title = ActionTitle,
};

}  // namespace graphdef::refactor::rewire
