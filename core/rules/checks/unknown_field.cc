#include "core/rules/rule.h"

namespace graphdef::rules::unknown_field {

// This rule has no check hook, because the parser reports these errors.
extern const Rule kRule{
    .code = "unknown-field",
    .summary = "A message has no field of this name.",
    .remedy = {.help = "correct the name, or remove the field; if the file is not a TensorFlow "
                       "graph, pass --kind foreign"},
    .explanation =
        "Field names are case-sensitive. A graph's nodes are called `node`, and a function's "
        "`node_def`.",
    .example = R"(node { name: "a" op: "NoOp" inputs: "^b" }
)",
    .for_opencv = true,
};

}  // namespace graphdef::rules::unknown_field
