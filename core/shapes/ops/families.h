// The families of ops, each defined in the file of its name.
#pragma once

#include "core/shapes/shape_function.h"

namespace graphdef::shapes {

ShapeFunctions ControlFlowOps();
ShapeFunctions ConvolutionOps();
ShapeFunctions ElementwiseOps();
ShapeFunctions ImageOps();
ShapeFunctions InputOps();
ShapeFunctions JoiningOps();
ShapeFunctions LayerOps();
ShapeFunctions ListOps();
ShapeFunctions MatrixOps();
ShapeFunctions ReductionOps();
ShapeFunctions ReshapingOps();
ShapeFunctions SlicingOps();
ShapeFunctions SourceOps();
ShapeFunctions SparseOps();
ShapeFunctions VariableOps();

// Shape functions that several families use.
void Broadcasting(OpContext& op);                              // of the first two inputs
void SetFromShapesAttr(OpContext& op, std::string_view attr);  // which has one for each output

// For ops that are in no family by name.
extern const ShapeFunction kCallByOpName;
extern const ShapeFunction kDatasetOp;

}  // namespace graphdef::shapes
