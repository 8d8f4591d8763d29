#include "core/refactor/optimize/optimize.h"
#include "core/refactor/declaration.h"

namespace graphdef::refactor::optimize {
namespace {

Refactoring Run(const Request& request) {
  return Optimize(request.analysis, request.graph,
                  {.inputs = request.List("inputs"),
                   .outputs = request.List("outputs"),
                   .only = request.List("only"),
                   .skip = request.List("skip")});
}

}  // namespace

extern const Declaration kRefactor{
    .name = "optimize",
    .summary = "Make a graph smaller and quicker, with the same results",
    .details =
        "The passes are inline, branches, check-numerics, identities, control-edges, "
        "batch-norms, constants, duplicates and unused. Inputs and outputs keep their names. "
        "Without --outputs or a signature, the outputs are the nodes that nothing consumes.",
    .examples = {"edit optimize frozen.pb -o lean.pb",
                 "edit optimize --outputs logits --skip batch-norms frozen.pb -o lean.pb"},
    .parameters = {{.key = "outputs",
                    .type = ValueType::kList,
                    .usage = "--outputs NODES",
                    .help = "Outputs in addition to those that the file names",
                    .prompt = "The outputs, or none for the signatures' or the unconsumed nodes",
                    .names = Names::kNodes},
                   {.key = "inputs",
                    .type = ValueType::kList,
                    .usage = "--inputs NODES",
                    .help = "Nodes that you feed, though they are not placeholders",
                    .names = Names::kNodes},
                   {.key = "only",
                    .type = ValueType::kList,
                    .usage = "--only PASSES",
                    .help = "Run only these passes",
                    .choices = kOptimizerPasses},
                   {.key = "skip",
                    .type = ValueType::kList,
                    .usage = "--skip PASSES",
                    .help = "Leave these passes out",
                    .choices = kOptimizerPasses}},
    .run = Run,
};

}  // namespace graphdef::refactor::optimize
