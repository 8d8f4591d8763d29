#include "core/shapes/shape_function.h"

#include <array>

#include "core/shapes/ops/families.h"
#include "core/shapes/pattern.h"
#include "core/shapes/probed_patterns.h"
#include "core/text/split.h"

namespace graphdef::shapes {
namespace {

bool MakesDataset(const NodeType& type) {
  return type.op_name.find("Dataset") != std::string_view::npos && type.outputs.size() == 1 &&
         type.op->outputs[0].type == DataType::kVariant;
}

}  // namespace

FunctionsByOp IndexByOp(std::span<const ShapeFunctions> families) {
  FunctionsByOp index(1024);
  for (const ShapeFunctions family : families) {
    for (const ShapeFunction& function : family) {
      for (std::string_view ops = function.ops; !ops.empty();) {
        index.emplace(TakeUntil(ops, ' '), &function);
      }
    }
  }
  return index;
}

void ShapeFunction::Run(OpContext& op) const {
  ApplyPatterns(pattern, op);
  if (code != nullptr && !op.failed()) code(op);
}

void ShapeFunction::RunWithProbed(OpContext& op) const {
  Run(op);
  if (op.type().origin == OpOrigin::kRegistered) ApplyPatterns(ProbedPatterns(op.name()), op);
}

std::span<const ShapeFunctions> AllFamilies() {
  static const std::array families = {
      ControlFlowOps(), ConvolutionOps(), CsrOps(),    DiagonalOps(),  DistributedOps(),
      ElementwiseOps(), ImageOps(),       InputOps(),  JoiningOps(),   LayerOps(),
      ListOps(),        MatrixOps(),      RaggedOps(), ReductionOps(), ReshapingOps(),
      SlicingOps(),     SourceOps(),      SparseOps(), TreeOps(),      VariableOps(),
  };
  return families;
}

const ShapeFunction* FindShapeFunction(const NodeType& type) {
  if (type.callee != nullptr) return &kCallByOpName;
  if (type.origin != OpOrigin::kRegistered) return nullptr;
  static const FunctionsByOp index = IndexByOp(AllFamilies());
  if (const auto found = index.find(type.op_name); found != index.end()) return found->second;
  if (MakesDataset(type)) return &kDatasetOp;
  static constexpr ShapeFunction kOnlyProbed{"", ""};
  return ProbedPatterns(type.op_name).empty() ? nullptr : &kOnlyProbed;
}

}  // namespace graphdef::shapes
