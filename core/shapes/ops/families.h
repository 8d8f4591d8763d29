// The tables of shape functions. Each is defined in the file that it is named after.
#pragma once

#include "core/shapes/shape_function.h"

namespace graphdef::shapes {

ShapeFunctions ControlFlowOps();
ShapeFunctions ConvolutionOps();
ShapeFunctions CsrOps();
ShapeFunctions DiagonalOps();
ShapeFunctions DistributedOps();
ShapeFunctions ElementwiseOps();
ShapeFunctions ImageOps();
ShapeFunctions InputOps();
ShapeFunctions JoiningOps();
ShapeFunctions LayerOps();
ShapeFunctions ListOps();
ShapeFunctions MatrixOps();
ShapeFunctions RaggedOps();
ShapeFunctions ReductionOps();
ShapeFunctions ReshapingOps();
ShapeFunctions SlicingOps();
ShapeFunctions SourceOps();
ShapeFunctions SparseOps();
ShapeFunctions TreeOps();
ShapeFunctions VariableOps();

// Shape functions that several families use.
void Broadcasting(OpContext& op);                              // broadcasts inputs 0 and 1
void SetFromShapesAttr(OpContext& op, std::string_view attr);  // `attr` has one shape per output

// Returns the length of the tensor list in input 0, or kUnknownDim.
Dim ListLength(const OpContext& op);

// Shape functions that are not looked up by op name: for function calls and for dataset ops.
extern const ShapeFunction kCallByOpName;
extern const ShapeFunction kDatasetOp;

}  // namespace graphdef::shapes
