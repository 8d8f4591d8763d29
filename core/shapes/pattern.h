// A notation for the shape functions that only match dimensions: "[S,m,k] [S,k,n] -> [S,m,n]".
//
// It has one word for each argument of the op, inputs first; a word for a list stands for every
// tensor in it. Inputs without a word are not looked at, and the last output word repeats.
//
//   _         any shape; as an output, unknown
//   S         a shape that is the same wherever that capital appears
//   [n,2,?]   a named, a fixed and a free dimension; a capital among them stands for a run
//   {attr}    in an output, the shape attr, or as a dimension the int attr, of that name
//   @WORD     an input whose contents match WORD: a resource or a ref
//   =WORD     an input whose elements are a shape that matches WORD
//   #n        an input that is a scalar with the value n
//   +WORD     an input that TensorFlow's importer does not look at
#pragma once

#include <string_view>

#include "core/shapes/op_context.h"

namespace graphdef::shapes {

void ApplyPattern(std::string_view pattern, OpContext& op);

// Removes the text up to the first `separator`, and returns it.
std::string_view TakeWord(std::string_view& text, char separator = ' ');

}  // namespace graphdef::shapes
