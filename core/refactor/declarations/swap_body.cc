#include "core/refactor/swap_body.h"
#include "core/document/unfolding.h"
#include "core/refactor/declaration.h"

namespace graphdef::refactor::swap_body {
namespace {

Refactoring Run(const Request& request) {
  return SwapBody(request.analysis, request.function(),
                  Unfold(request.Text("body"), request.Binary("body").get()));
}

}  // namespace

extern const Declaration kRefactor{
    .name = "swap-body",
    .summary = "Replace a function's body by a GraphDef",
    .examples = {"edit swap-body dense body.pbtxt graph.pbtxt --in-place"},
    .parameters = {kFunctionParameter,
                   {.key = "body",
                    .type = ValueType::kGraph,
                    .usage = "BODY",
                    .help = "A GraphDef, as `inspect function --body` prints it",
                    .required = true,
                    .prompt = "The file that holds the new body"}},
    .run = Run,
};

}  // namespace graphdef::refactor::swap_body
