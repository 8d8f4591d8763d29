#include "core/rules/opencv.h"
#include "core/rules/rule.h"

namespace graphdef::rules::node_order {

extern const Rule kRule{
    .code = "node-order",
    .summary = "A node comes before one of its inputs, which an old OpenCV cannot load.",
    .remedy = {.help = "`graphdef-ls edit sort` puts each node after its inputs",
               .action = "Sort the nodes",
               .refactor = "sort"},
    .explanation =
        "OpenCV before 4.3 reads a text graph from top to bottom. This rule applies only if such a "
        "release is a target. `graphdef-ls edit sort` puts the nodes in order.",
    .example = R"(node { name: "relu" op: "Relu" input: "image" }
node { name: "image" op: "Placeholder" }
)",
    .for_tensorflow = false,
    .check_opencv_net = ReportOpenCvFaults,
};

}  // namespace graphdef::rules::node_order
