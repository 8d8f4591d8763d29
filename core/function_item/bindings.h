// Values for a function's attrs, as a user types them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/graph/scope.h"

namespace graphdef {

// Each is NAME=VALUE, where the value is `DT_FLOAT`, `2`, `0.5`, `true`, `"SAME"`, a `[list]` of
// those, or the fields of an AttrValue in braces. Throws InputError.
std::vector<Attr> ParseBindings(const Function& function, std::span<const std::string> bindings,
                                Arena& arena);

// What `bindings` give the attr, or else its default; null without either.
const AttrValue* BoundValue(const Function& function, std::span<const Attr> bindings,
                            std::string_view name);

// The attrs that the signature's types and the body's placeholders stand for, sorted.
std::vector<std::string_view> AttrsInUse(const Function& function);

}  // namespace graphdef
