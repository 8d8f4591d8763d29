#include "core/rules/rule.h"

namespace graphdef::rules::invalid_value {

// This rule has no check hook, because the parser reports these errors.
extern const Rule kRule{
    .code = "invalid-value",
    .summary = "A value does not fit its field.",
    .remedy =
        {.help =
             "write a value of the field's type; strings need quotes, and enum names have none"},
    .explanation =
        "For example an unknown enum name, an integer out of range, a fraction for an integer"
        " or a string without quotes. Invalid UTF-8 in a `string` field is a warning, since "
        "only Python's parser refuses it.",
    .example =
        R"(node { name: "a" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT32 } } }
)",
    .for_opencv = true,
};

}  // namespace graphdef::rules::invalid_value
