#include "core/refactor/merge.h"
#include "core/refactor/declaration.h"

namespace graphdef::refactor::merge {
namespace {

Refactoring Run(const Request& request) {
  return Merge(request.analysis, request.graph,
               {request.Text("second"), request.Binary("second"), request.List("connect"),
                request.Text("prefix")});
}

}  // namespace

extern const Declaration kRefactor{
    .name = "merge",
    .summary = "Add a second graph, and feed it from the first",
    .details =
        "The nodes of FILE keep their names. A function that both graphs have is kept once, and "
        "renamed if the two differ.",
    .examples = {"edit merge decode.pb model.pb --connect resized=image --prefix model -o all.pb"},
    .parameters = {{.key = "second",
                    .type = ValueType::kGraph,
                    .usage = "SECOND",
                    .help = "The GraphDef to add",
                    .required = true,
                    .prompt = "The graph to add",
                    .follows_file = true},
                   {.key = "connect",
                    .type = ValueType::kList,
                    .usage = "--connect OUT=IN",
                    .help = "Put the tensor OUT of FILE in place of the tensor IN of SECOND",
                    .prompt = "The tensors that feed the added graph",
                    .names = Names::kTensors},
                   {.key = "prefix",
                    .usage = "--prefix SCOPE",
                    .help = "Name the nodes of SECOND as SCOPE/NAME",
                    .prompt = "A name scope for the added nodes, if any"}},
    .run = Run,
};

}  // namespace graphdef::refactor::merge
