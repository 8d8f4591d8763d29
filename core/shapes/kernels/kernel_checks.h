// What kernels refuse although the importer accepts it. A check has the form of a shape function,
// and runs after the op's own has succeeded. It sets no outputs.
//
// A check that depends on an input must name that input when it fails. A refusal that only some
// devices or builds make, such as that of a dilation on the CPU, is left out.
#pragma once

#include "core/shapes/shape_function.h"

namespace graphdef::shapes {

// The tables of checks. Each is defined in the file that it is named after.
ShapeFunctions IndexChecks();
ShapeFunctions OperandChecks();
ShapeFunctions WindowChecks();

// Returns null if the op has no check.
const ShapeFunction* FindKernelCheck(const NodeType& type);

// Returns the elements of an input that are known, in order.
Ints KnownElements(const OpContext& op, int64_t input);

}  // namespace graphdef::shapes
