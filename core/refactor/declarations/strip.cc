#include "core/refactor/strip.h"
#include "core/refactor/declaration.h"

namespace graphdef::refactor::strip {
namespace {

Refactoring Run(const Request& request) {
  return Strip(request.analysis, request.graph, request.List("what"), request.List("outputs"));
}

}  // namespace

extern const Declaration kRefactor{
    .name = "strip",
    .summary = "Remove devices, debug info, unused nodes and more",
    .examples = {"edit strip --devices --colocations graph.pbtxt --in-place"},
    .parameters = {{.key = "what",
                    .type = ValueType::kChoices,
                    .required = true,
                    .choices = kStrippable,
                    .prompt = "What to remove"},
                   {.key = "outputs",
                    .type = ValueType::kList,
                    .usage = "--outputs NODES",
                    .help = "Outputs in addition to those that the file names",
                    .prompt = "The outputs, unless the file's signatures name them",
                    .prompt_if = "unused-nodes",
                    .names = Names::kNodes}},
    .run = Run,
    .source_action = "Strip",
};

}  // namespace graphdef::refactor::strip
