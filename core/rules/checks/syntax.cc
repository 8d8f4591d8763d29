#include "core/rules/rule.h"

namespace graphdef::rules::syntax {

// This rule has no check hook, because the parser reports these errors.
extern const Rule kRule{
    .code = "syntax",
    .summary = "The file is not protobuf text format.",
    .remedy = {.help = "correct the first syntax error and check again; if the file is not "
                       "protobuf text, list it under `exclude` in graphdef-ls.toml"},
    .explanation =
        "A brace, quote, colon or comma is missing or out of place. Comments start with `#`. "
        "A node with such an error keeps its name and is otherwise left unchecked, so the "
        "rest of the file works as usual. A byte order mark, which TensorFlow also refuses, "
        "is a warning.",
    .example = R"(node { name "a" op: "NoOp" }
)",
    .for_opencv = true,
};

}  // namespace graphdef::rules::syntax
