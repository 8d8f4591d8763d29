// A notation for shape functions that only match dimensions, such as "[S,m,k] [S,k,n] -> [S,m,n]".
//
// A pattern has one word per input argument, then `->`, then one word per output argument. The word
// for a list argument applies to every tensor in the list. Inputs without a word are not checked,
// and the last output word also applies to all remaining outputs. An output word adds to what is
// already known of that output. Patterns that are joined by ` ; ` all apply, each with its own
// variables.
//
//   _         any shape; as an output, unknown
//   S         a shape variable: a capital letter means the same shape everywhere in the pattern
//   [n,2,?]   a dimension variable, a fixed size and any size
//   [S,n]     inside brackets, a shape variable matches zero or more dimensions
//   [n,*]     the same for `*`, which need not match the same dimensions each time
//   <=2       an input of that rank or less
//   {attr}    in an output, the value of that shape attr; inside brackets, of that int attr
//   @WORD     a resource or ref input whose variable has a shape that matches WORD
//   =WORD     an input whose elements are a shape that matches WORD
//   #n        an input that is a scalar with the value n
//   +WORD     an input that matches WORD, but that TensorFlow's importer does not check
#pragma once

#include <string_view>

#include "core/shapes/op_context.h"

namespace graphdef::shapes {

void ApplyPatterns(std::string_view patterns, OpContext& op);

}  // namespace graphdef::shapes
