#include "core/rules/rule.h"

namespace graphdef::rules::unknown_field {

// The parser finds these.
extern const Rule kRule{
    .code = "unknown-field",
    .summary = "A message has no field of this name.",
    .explanation =
        "Field names are case-sensitive. A graph's nodes are called `node`, and a function's "
        "`node_def`.",
    .example = R"(node { name: "a" op: "NoOp" inputs: "^b" }
)",
    .for_opencv = true,
};

}  // namespace graphdef::rules::unknown_field
