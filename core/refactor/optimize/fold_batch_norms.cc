// Folds a batch norm into the convolution or matrix product before it. At inference, a batch norm
// multiplies each channel by one constant and adds another, whether it is one op or several. The
// factors go into the weights, and the rest into one BiasAdd.
#include <algorithm>
#include <cmath>

#include "core/refactor/optimize/passes.h"

namespace graphdef::refactor::passes {
namespace {

using evaluator::Constant;
using PerChannel = std::vector<double>;

// Where the channels are in a tensor.
struct ChannelLayout {
  int64_t rank = 0;
  int64_t axis = 0;
  int64_t channels = 0;

  bool is_last() const { return axis == rank - 1; }
};

// A node whose output is linear in its weights, which are input 1.
struct LinearOp {
  ChannelLayout output;
  // Element `i` of the weights belongs to the output channel `i / stride % channels`.
  int64_t stride = 1;
};

std::optional<LinearOp> AsLinearOp(MutableNode& node, const PassContext& context) {
  const std::string_view op = node.op();
  const NodeType& type = node.type();
  const bool is_product = op == "MatMul" || op == "BatchMatMul" || op == "BatchMatMulV2";
  const bool is_depthwise = op == "DepthwiseConv2dNative";
  const bool is_transposed_convolution =
      op == "Conv2DBackpropInput" || op == "Conv3DBackpropInputV2";
  if (!is_product && !is_depthwise && !is_transposed_convolution && op != "Conv2D" &&
      op != "Conv3D") {
    return std::nullopt;
  }
  const DataType dtype = type.Type("T");
  if (!context.MayChange(node) || (dtype != DataType::kFloat && dtype != DataType::kDouble)) {
    return std::nullopt;
  }
  const shapes::Dims weights = context.ShapeOf(node.inputs()[1]);
  const int64_t weights_rank = is_product ? 2 : (op.starts_with("Conv3D") ? 5 : 4);
  if (weights.rank() != weights_rank || !weights.is_full() || weights.count() <= 0)
    return std::nullopt;

  const int64_t rank =
      is_product && op != "MatMul" ? context.ShapeOf({&node, 0}).rank() : weights_rank;
  if (rank < 2) return std::nullopt;
  const int64_t axis = type.String("data_format").value_or("").starts_with("NC") ? 1 : rank - 1;
  if (is_transposed_convolution || type.Bool("transpose_b") == true || type.Bool("adj_y") == true) {
    return LinearOp{{rank, axis, weights[-2]}, weights[-1]};
  }
  return LinearOp{{rank, axis, is_depthwise ? weights[-2] * weights[-1] : weights[-1]}};
}

// `x * scale + shift`. An empty vector stands for ones or zeros.
struct Affine {
  PerChannel scale;
  PerChannel shift;

  void Multiply(const PerChannel& factors) {
    scale.resize(factors.size(), 1);
    for (size_t i = 0; i < factors.size(); ++i) scale[i] *= factors[i];
    for (size_t i = 0; i < shift.size(); ++i) shift[i] *= factors[i];
  }
  void Add(const PerChannel& terms, double sign = 1) {
    shift.resize(terms.size());
    for (size_t i = 0; i < terms.size(); ++i) shift[i] += sign * terms[i];
  }
};

// Follows the users of a linear op for as long as they scale, shift or move whole channels.
class AffineChain {
 public:
  AffineChain(MutableNode& linear, ChannelLayout layout, const PassContext& context)
      : context_(context), layout_(layout) {
    for (MutableNode* last = &linear; !context.IsKept(*last);) {
      MutableNode* next = OnlyUser(*last);
      if (next == nullptr || !context.MayChange(*next)) break;
      const auto input = std::ranges::find(next->inputs(), Output{last, 0});
      if (input == next->inputs().end()) break;
      const size_t index = input - next->inputs().begin();
      const bool can_have_bias = layout_.rank >= 2 && (layout_.is_last() || layout_.axis == 1);
      if (can_have_bias && Absorb(*next, index)) {
        steps_.push_back({next, index});
        final_layout_ = layout_;
      } else if (index != 0 || !FollowChannels(*next)) {
        break;
      }
      last = next;
    }
  }

  struct Step {
    MutableNode* node = nullptr;
    size_t input = 0;  // the index of the input that is not constant
  };
  const std::vector<Step>& steps() const { return steps_; }
  const Affine& affine() const { return affine_; }
  const ChannelLayout& final_layout() const { return final_layout_; }

 private:
  // Reads an operand that broadcasts along all axes of `layout` but that of the channels.
  std::optional<PerChannel> ReadOperand(Output tensor, const ChannelLayout& layout) const {
    const shapes::Dims shape = context_.ShapeOf(tensor);
    if (!shape.is_full() || shape.rank() > layout.rank) return std::nullopt;
    const int64_t axis = layout.axis - (layout.rank - shape.rank());
    const bool varies = axis >= 0 && shape[axis] == layout.channels;
    if (shape.count() != (varies ? layout.channels : 1)) return std::nullopt;
    const std::optional<Constant> value = context_.ValueOf(tensor);
    if (!value || !evaluator::IsReal(value->dtype)) return std::nullopt;
    PerChannel values(layout.channels);
    for (int64_t i = 0; i < layout.channels; ++i) values[i] = value->Real(varies ? i : 0);
    return values;
  }

  std::optional<PerChannel> ReadVector(Output tensor) const {
    if (context_.ShapeOf(tensor)[0] != layout_.channels) return std::nullopt;
    return ReadOperand(tensor, {1, 0, layout_.channels});
  }

  bool HasSameLayout(const MutableNode& node) const {
    const bool is_first = node.type().String("data_format").value_or("").starts_with("NC");
    return layout_.axis == (is_first ? 1 : layout_.rank - 1);
  }

  bool Absorb(MutableNode& node, size_t index) {
    const std::string_view op = node.op();
    if (op == "FusedBatchNorm" || op == "FusedBatchNormV2" || op == "FusedBatchNormV3" ||
        op == "BatchNormWithGlobalNormalization") {
      return index == 0 && AbsorbBatchNorm(node);
    }
    std::optional<PerChannel> operand;
    if (op == "BiasAdd" && index == 0 && HasSameLayout(node)) {
      operand = ReadVector(node.inputs()[1]);
    } else if (op == "Add" || op == "AddV2" || op == "Mul" || op == "Sub" ||
               (op == "RealDiv" && index == 0)) {
      operand = ReadOperand(node.inputs()[1 - index], layout_);
    }
    if (!operand) return false;
    if (op == "RealDiv") {
      for (double& divisor : *operand) divisor = 1 / divisor;
    }
    if (op == "Sub" && index == 1) affine_.Multiply(PerChannel(layout_.channels, -1));
    if (op == "Mul" || op == "RealDiv") {
      affine_.Multiply(*operand);
    } else {
      affine_.Add(*operand, op == "Sub" && index == 0 ? -1 : 1);
    }
    return true;
  }

  bool AbsorbBatchNorm(MutableNode& node) {
    const NodeType& type = node.type();
    if (type.Bool("is_training") == true || !HasSameLayout(node)) return false;
    for (int64_t port = 1; port < type.outputs.size(); ++port) {
      if (IsRead({&node, port})) return false;
    }
    const bool is_fused = node.op().starts_with("Fused");
    const std::vector<Output>& inputs = node.inputs();
    std::optional<PerChannel> gamma = ReadVector(inputs[is_fused ? 1 : 4]);
    const std::optional<PerChannel> beta = ReadVector(inputs[is_fused ? 2 : 3]);
    const std::optional<PerChannel> mean = ReadVector(inputs[is_fused ? 3 : 1]);
    const std::optional<PerChannel> variance = ReadVector(inputs[is_fused ? 4 : 2]);
    const AttrValue* epsilon = type.Find(is_fused ? "epsilon" : "variance_epsilon");
    if (!gamma || !beta || !mean || !variance || epsilon == nullptr ||
        epsilon->floats().size() != 1) {
      return false;
    }
    if (type.Bool("scale_after_normalization") == false) std::ranges::fill(*gamma, 1);
    for (size_t i = 0; i < gamma->size(); ++i) {
      (*gamma)[i] /= std::sqrt((*variance)[i] + epsilon->floats()[0]);
    }
    affine_.Add(*mean, -1);
    affine_.Multiply(*gamma);
    affine_.Add(*beta);
    return true;
  }

  // If the node moves elements but keeps each in its channel, finds the channels in its output.
  bool FollowChannels(MutableNode& node) {
    const std::string_view op = node.op();
    if (op == "Identity") return true;
    if (op == "Transpose") {
      const std::span<const int64_t> order = context_.ViewsOf(node.inputs()[1]).best->elements;
      const auto axis = std::ranges::find(order, layout_.axis);
      if (std::ssize(order) != layout_.rank || axis == order.end()) return false;
      layout_.axis = axis - order.begin();
      return true;
    }
    if (!layout_.is_last()) return false;
    if (op == "BatchToSpaceND") {
      const shapes::Dim blocks = context_.ShapeOf(node.inputs()[1])[0];
      return blocks >= 0 && blocks < layout_.rank - 1;
    }
    const shapes::Dims shape = context_.ShapeOf({&node, 0});
    if ((op != "Reshape" && op != "Squeeze" && op != "ExpandDims") ||
        shape[-1] != layout_.channels) {
      return false;
    }
    layout_ = {shape.rank(), shape.rank() - 1, layout_.channels};
    return true;
  }

  const PassContext& context_;
  ChannelLayout layout_;
  ChannelLayout final_layout_;  // of the last step's output
  Affine affine_;
  std::vector<Step> steps_;
};

// These two return nullopt if an element is not finite, as after a division by a variance of 0.
std::optional<Constant> ScaledWeights(Constant weights, const LinearOp& linear,
                                      const PerChannel& scale) {
  for (int64_t i = 0, count = weights.count(); i < count; ++i) {
    weights.SetReal(i, weights.Real(i) * scale[i / linear.stride % linear.output.channels]);
    if (!std::isfinite(weights.Real(i))) return std::nullopt;
  }
  return weights;
}

std::optional<Constant> BiasOf(const PerChannel& shift, DataType dtype) {
  Constant bias = Constant::Zeros(dtype, {std::ssize(shift)});
  for (int64_t i = 0; i < std::ssize(shift); ++i) {
    bias.SetReal(i, shift[i]);
    if (!std::isfinite(bias.Real(i))) return std::nullopt;
  }
  return bias;
}

// Adds a Const for `user` in the branch or loop of `replaced`.
Output AddConstant(std::string_view suffix, Constant value, const std::vector<Output>& replaced,
                   MutableNode& user, PassContext& context) {
  MutableNode& constant = context.scope().Add({.name = user.name() + std::string(suffix),
                                               .op = "Const",
                                               .controls = context.ControlsFor(replaced),
                                               .attrs = context.ConstantAttrs(std::move(value)),
                                               .device = std::string(user.type().device)},
                                              &user);
  context.Update(constant);
  return {&constant, 0};
}

// Weights that another node reads too are copied.
void SetWeights(MutableNode& linear, Constant weights, PassContext& context) {
  const Output old = linear.inputs()[1];
  if (old.node->op() == "Const" && OnlyUser(*old.node) == &linear && !context.IsKept(*old.node)) {
    old.node->Become("Const", {}, context.ConstantAttrs(std::move(weights)));
    context.Update(*old.node);
  } else {
    linear.SetInput(1, AddConstant("/weights", std::move(weights), {old}, linear, context));
  }
}

bool FoldInto(MutableNode& node, PassContext& context) {
  const std::optional<LinearOp> linear = AsLinearOp(node, context);
  if (!linear) return false;
  const AffineChain chain(node, linear->output, context);
  const Affine& affine = chain.affine();
  if (affine.scale.empty() && chain.steps().size() < 2) return false;
  const DataType dtype = node.type().Type("T");
  std::optional<Constant> bias = BiasOf(affine.shift, dtype);
  if (!bias) return false;
  if (!affine.scale.empty()) {
    std::optional<Constant> weights = context.ValueOf(node.inputs()[1]);
    if (weights) weights = ScaledWeights(std::move(*weights), *linear, affine.scale);
    if (!weights) return false;
    SetWeights(node, std::move(*weights), context);
  }

  for (const auto& [step, index] : chain.steps()) {
    const Output input = step->inputs()[index];
    if (step != chain.steps().back().node || affine.shift.empty()) {
      context.BecomeIdentity(*step, input);
      context.RemoveIdentity(*step);
      continue;
    }
    std::vector<Output> operands = step->inputs();
    std::erase(operands, input);
    const Output constant = AddConstant("/bias", std::move(*bias), operands, *step, context);
    step->Become("BiasAdd", {input, constant},
                 {{"T", TypeAttrText(dtype)},
                  {"data_format", chain.final_layout().is_last() ? "s: \"NHWC\"" : "s: \"NCHW\""}});
  }
  return true;
}

}  // namespace

size_t FoldBatchNorms(PassContext& context) {
  size_t count = 0;
  for (MutableNode* node : context.Analyze()) count += FoldInto(*node, context);
  return count;
}

}  // namespace graphdef::refactor::passes
