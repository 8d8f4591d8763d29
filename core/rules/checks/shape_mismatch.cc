#include "core/rules/opencv.h"
#include "core/rules/shape_faults.h"

namespace graphdef::rules::shape_mismatch {

extern const Rule kRule{
    .code = "shape-mismatch",
    .summary =
        "A node's inputs have shapes that its op cannot take, or contradict `_output_shapes`.",
    .remedy = {.help = "`graphdef-ls inspect tensors` lists every shape; correct the node where "
                       "the wrong one starts"},
    .explanation =
        "TensorFlow infers every shape when it imports a graph, and refuses the graph if an op "
        "cannot take its inputs or if `_output_shapes` disagrees with the result. The notes show "
        "where each shape comes from. For an error inside a function, the message names the call "
        "that causes it.\n\n"
        "It is a warning when `_output_shapes` lists too many shapes, and when TensorFlow's "
        "importer cannot detect the error, so that the graph loads and fails only once the node "
        "runs. That includes a loop's body, unless the loop is known not to run, and a branch that "
        "is sure to be taken.",
    .example = R"(node {
  name: "x"
  op: "Placeholder"
  attr { key: "dtype" value { type: DT_FLOAT } }
  attr { key: "shape" value { shape { dim { size: 4 } dim { size: 8 } } } }
}
node {
  name: "square"
  op: "MatMul"
  input: "x"
  input: "x"
  attr { key: "T" value { type: DT_FLOAT } }
}
)",
    .check_shapes = [](RuleContext& context) { ReportShapeFaults(/*by_kernel=*/false, context); },
    .check_opencv_net = ReportOpenCvFaults,
};

}  // namespace graphdef::rules::shape_mismatch
