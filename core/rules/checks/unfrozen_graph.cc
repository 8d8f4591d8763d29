#include "core/rules/rule.h"

namespace graphdef::rules::unfrozen_graph {

// This rule has no check hook, because its finding replaces nearly all others: see
// FindUnfrozenGraph.
extern const Rule kRule{
    .code = "unfrozen-graph",
    .summary = "A model for OpenCV is a SavedModel, a meta graph or a training graph.",
    .remedy = {.help = "`graphdef-ls edit freeze` writes the frozen graph that OpenCV reads"},
    .explanation =
        "OpenCV reads only a GraphDef whose weights are constants and whose input is a "
        "Placeholder. `graphdef-ls edit freeze` turns the variables "
        "into constants, and its `--inputs` cuts off an input pipeline. Apart from errors "
        "in the text format, nothing else is reported for such a file.",
    .example = R"(node { name: "kernel" op: "VariableV2" }
)",
    .for_tensorflow = false,
    .for_opencv = true,
};

}  // namespace graphdef::rules::unfrozen_graph
