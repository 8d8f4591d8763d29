// Makes sure that the options which describe one graph, such as --weights, are not ignored.
#pragma once

#include <optional>
#include <string>

#include "server/cli/command.h"
#include "server/cli/input.h"

namespace graphdef {

// Selects the OpenCV dialect for a text GraphDef if --weights is given and no dialect is set.
void ApplyWeightsOption(const Arguments& arguments, InputText& source);

// Checks a file that the user named. Throws InputError if it is no graph although --weights,
// --dialect or --fetch is given, or if the options name both TensorFlow and OpenCV. Returns a note
// if it is a graph to which --weights, --target or --device does not apply.
std::optional<std::string> CheckGraphOptions(const Arguments& arguments, const Origin& origin,
                                             const Analysis& analysis);

}  // namespace graphdef
