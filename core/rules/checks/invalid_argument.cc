#include "core/rules/shape_faults.h"

namespace graphdef::rules::invalid_argument {

extern const Rule kRule{
    .code = "invalid-argument",
    .severity = Severity::kWarning,
    .summary = "The graph imports, but a node's kernel is sure to refuse an input or an attr.",
    .remedy = {.help = "correct the attr or the input; `graphdef-ls inspect node` shows the node's "
                       "attrs and the shapes that it gets"},
    .explanation =
        "Kernels check more than the importer does. They refuse a stride in the batch dimension, a "
        "repeated axis, a vector where a scalar belongs, a constant index that is out of range and "
        "a tensor list of the wrong length, among others. The model loads, and fails when the node "
        "first runs.\n\n"
        "An attr is reported wherever it is. An input is not reported in a branch that may never "
        "be taken. The checks are those of the CPU kernels.",
    .example = R"(node {
  name: "x"
  op: "Placeholder"
  attr { key: "dtype" value { type: DT_FLOAT } }
}
node {
  name: "pool"
  op: "MaxPool"
  input: "x"
  attr { key: "ksize" value { list { i: [1, 2, 2, 1] } } }
  attr { key: "strides" value { list { i: [2, 2, 1, 1] } } }
  attr { key: "padding" value { s: "SAME" } }
}
)",
    .check_shapes = [](RuleContext& context) { ReportShapeFaults(/*by_kernel=*/true, context); },
};

}  // namespace graphdef::rules::invalid_argument
