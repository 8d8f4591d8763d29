#include "core/rules/opencv.h"
#include "core/rules/rule.h"

namespace graphdef::rules::misplaced_constant {

extern const Rule kRule{
    .code = "misplaced-constant",
    .summary = "A layer has a constant where OpenCV needs data, or data where it needs a constant.",
    .remedy = {.help = "put the inputs in the order that the op takes, and check each name"},
    .explanation =
        "OpenCV copies kernels, biases, axes and shapes into a layer when it loads the graph, so "
        "they must be constants, and it connects the other inputs to layers. Most ops take their "
        "data first and their constants after it. The axis is the last input of a ConcatV2, and "
        "the first of a Concat or a Split.",
    .example = R"(node { name: "image" op: "Placeholder" }
node { name: "size" op: "Placeholder" }
node { name: "large" op: "ResizeBilinear" input: "image" input: "size" }
)",
    .for_tensorflow = false,
    .check_opencv_net = ReportOpenCvFaults,
};

}  // namespace graphdef::rules::misplaced_constant
