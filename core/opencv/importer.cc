#include "core/opencv/importer.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/opencv/layer.h"
#include "core/opencv/layers.h"
#include "core/text/quote.h"

namespace graphdef::opencv {
namespace {

using Kind = Operand::Kind;

// Each dimension that follows the image takes 3 KB, so a larger graph gets channels only.
constexpr size_t kMostNodesWithSizes = 20'000;

// Returns true for the ops that mark the subgraphs which OpenCV replaces by one layer when it reads
// a binary file alone, such as a batch normalisation that is spelt out, or a dropout.
bool MarksFusedSubgraph(std::string_view op) {
  return IsOneOf(op, {"Cast", "Max", "Maximum", "Merge", "Minimum", "Neg", "Pack", "Prod", "Rsqrt",
                      "Shape", "Square", "Sum", "Switch"});
}

bool IsOfDropout(std::string_view op) {
  return IsOneOf(op, {"Floor", "GreaterEqual", "RandomUniform"});
}

bool MayDeclareShape(const Node* node) {
  if (node->op() != "Placeholder") return false;
  const AttrValue* shape = node->type->FindWritten("shape");
  if (shape == nullptr) return node->type->FindWritten("_output_shapes") != nullptr;
  return std::ranges::any_of(shape->shapes(), [](const Shape& declared) {
    return !declared.dims.empty() &&
           std::ranges::none_of(declared.dims.subspan(1), [](int64_t size) { return size < 0; });
  });
}

}  // namespace

std::optional<Layout> WrittenLayout(const Node& node) {
  if (node.type->FindWritten("data_format") == nullptr) return Layout::kUnknown;
  const std::string_view format = node.type->String("data_format").value_or("");
  if (format == "NHWC" || format == "channels_last") return Layout::kNhwc;
  if (format == "NCHW" || format == "channels_first") return Layout::kNchw;
  if (format == "NDHWC") return Layout::kNdhwc;
  return std::nullopt;
}

std::vector<Dim> Blob::InTensorFlowOrder() const {
  std::vector<Dim> ordered = dims;
  if (is_image && rank() > 2) std::rotate(ordered.begin() + 1, ordered.begin() + 2, ordered.end());
  return ordered;
}

bool Importer::IsBypassed(const Node& node) const {
  return IsOneOf(node.op(), {"Identity", "Dropout", "PlaceholderWithDefault"}) &&
         release_.Has(node.op());
}

Operand Importer::Resolve(const Reference& input) {
  Operand operand{.written = &input, .source = &input};
  const Node* node = input.target();
  if (input.malformed || (node != nullptr && node->damaged)) return operand;
  if (node != nullptr && IsBypassed(*node)) {
    if (!Of(*node).operands.empty()) operand = Of(*node).operands.front();
    operand.written = &input;
  } else if (input.is_control()) {
    operand.kind = Kind::kControl;
  } else if (const auto constant = constants_.find(node); constant != constants_.end()) {
    operand.kind = constant->second.kind;
    operand.constant = constant->second.constant;
  } else if (node != nullptr) {
    operand.kind = Kind::kData;
  } else if (setup_.weights == nullptr) {
    operand.kind = Kind::kAssumedConstant;
  } else if (const auto weight = setup_.weights->find(input.symbol->name());
             weight != setup_.weights->end() && weight->second.is_constant) {
    operand.kind = Kind::kConstant;
    operand.constant = &weight->second;
  }
  return operand;
}

void Importer::ReadConstant(const Node& node) {
  Operand& constant = constants_[&node];
  constant.kind = Kind::kConstant;
  if (node.op() == "Dequantize") {
    const std::vector<Operand>& operands = Of(node).operands;
    if (!operands.empty() && operands.front().constant != nullptr) {
      constant.constant = &text_constants_.emplace_back(Dequantized(*operands.front().constant));
    }
  } else if (const Tensor* tensor = node.type->TensorAttr("value")) {
    constant.constant = &text_constants_.emplace_back(WeightOf(*tensor));
  } else if (node.type->FindWritten("value") != nullptr) {
    constant.kind = Kind::kBroken;
  } else if (setup_.weights != nullptr) {
    const auto weight = setup_.weights->find(node.name());
    if (weight != setup_.weights->end() && weight->second.is_constant) {
      constant.constant = &weight->second;
    } else {
      constant.kind = Kind::kBroken;
    }
  }
  if (constant.kind != Kind::kBroken || node.symbol->first_use == nullptr) return;
  if (node.type->FindWritten("value") != nullptr) {
    Add({.code = "attr-type",
         .node = &node,
         .attr = "value",
         .message = "the value of a Const must be a tensor"});
  } else {
    Add({.code = "missing-attr",
         .node = &node,
         .message = "this Const has no attr \"value\", and the weights file does not define it"});
  }
}

void Importer::PropagateLayoutToInputs(const Node& node) {
  const auto merge = [](Layout& known, Layout other) {
    if (other == Layout::kUnknown || other == known) return;
    known = known == Layout::kUnknown ? other : Layout::kUnknown;
  };
  merge(LayoutOf(*node.symbol), WrittenLayout(node).value_or(Layout::kUnknown));
  const Layout layout = LayoutOf(*node.symbol);
  for (const Operand& operand : Of(node).operands) {
    if (operand.kind != Kind::kControl) merge(LayoutOf(*operand.source->symbol), layout);
  }
}

Layout Importer::LayoutOf(const Operand& operand) {
  if (operand.kind == Kind::kControl) return Layout::kUnknown;
  const Node* producer = operand.producer();
  const Node* merged = producer != nullptr ? Of(*producer).merged_into : nullptr;
  return LayoutOf(merged != nullptr ? *merged->symbol : *operand.source->symbol);
}

Layout Importer::PredictLayout(const Node& node) {
  Layout layout = WrittenLayout(node).value_or(Layout::kUnknown);
  if (layout != Layout::kUnknown) return layout;
  for (const Operand& operand : Of(node).operands) {
    const Layout other = LayoutOf(operand);
    if (other == Layout::kUnknown) continue;
    if (layout != Layout::kUnknown && other != layout) return Layout::kUnknown;
    layout = other;
  }
  return layout != Layout::kUnknown ? layout : LayoutOf(*node.symbol);
}

Blob Importer::InputBlob(const Node& placeholder) {
  if (!image_.empty() || scope_.nodes.size() > kMostNodesWithSizes) return {};
  const Shape* shape = placeholder.type->ShapeAttr("shape");
  const bool has_rank_4 = shape != nullptr && shape->dims.size() == 4;
  if (has_rank_4) {
    const std::span<const int64_t> dims = shape->dims;
    // A shape such as [1, 3, 224, 224] has its channels first, whatever the layers say.
    const bool is_nchw = dims[1] > 0 && dims[1] <= 4 && (dims[3] > 4 || dims[3] < 0);
    declared_image_ = is_nchw ? DeclaredImage{dims[0], dims[1], dims[2], dims[3]}
                              : DeclaredImage{dims[0], dims[3], dims[1], dims[2]};
    if (!is_nchw && LayoutOf(*placeholder.symbol) == Layout::kNchw && dims[3] > 4)
      declared_image_ = {dims[0], dims[1], dims[2], dims[3]};
  }
  image_ = Dim::OfImage(declared_image_);
  return {.dims = has_rank_4 ? image_ : std::vector<Dim>(), .is_image = true, .is_input = true};
}

void Importer::Import(const Node& node) {
  // TensorFlow 2 ends a frozen graph with a NoOp that waits for the weights, and an Identity that
  // waits for the NoOp. OpenCV removes both from a binary file that it reads alone.
  if (setup_.is_binary && node.op() == "NoOp" && node.input_count > 0) return;
  LayoutOf(*node.symbol) = PredictLayout(node);
  Layer layer(*this, node);
  try {
    if (IsBypassed(node)) {
      layer.NeedInputs(1, Layer::kAnyNumber, "the data");
    } else {
      layer.CheckDataFormat();
      if (!constants_.contains(&node)) ImportLayer(layer);
    }
  } catch (const Layer::Stop&) {
    Of(node).has_fault = true;
    Of(node).blob = {};
    Of(node).outputs = 0;
  }
  if (!setup_.is_binary || !IsBypassed(node)) layer.ReportControlInputs();
}

void Importer::RecordShape(const Node& node) {
  const Node* source = &node;
  const Weight* constant = nullptr;
  if (IsBypassed(node) && !Of(node).operands.empty()) {
    source = Of(node).operands.front().producer();
    constant = Of(node).operands.front().constant;
  } else if (const auto found = constants_.find(&node); found != constants_.end()) {
    constant = found->second.constant;
  }
  const Shape* declared = node.op() == "Placeholder" ? node.type->ShapeAttr("shape") : nullptr;
  if (constant != nullptr) {
    net_.shapes[&node] = constant->dims;
  } else if (declared != nullptr && !declared->dims.empty()) {
    net_.shapes[&node].assign(declared->dims.begin(), declared->dims.end());
  } else if (source != nullptr) {
    for (const Dim& dim : Of(*source).blob.InTensorFlowOrder())
      net_.shapes[&node].push_back(dim.declared());
  }
}

void Importer::AllowForSubgraphFusion() {
  const auto marker = std::ranges::find_if(scope_.nodes, MarksFusedSubgraph, &Node::op);
  if (marker == scope_.nodes.end()) return;
  // OpenCV drops the training branch of a Switch, whatever ops it has.
  const bool has_switch = std::ranges::count(scope_.nodes, "Switch", &Node::op) > 0;
  std::erase_if(net_.faults, [&](const Fault& fault) {
    const std::string_view op = fault.node->op();
    return fault.code != "unknown-op" || MarksFusedSubgraph(op) || (has_switch && IsOfDropout(op));
  });
  if (has_switch) {
    for (Fault& fault : net_.faults) fault.level = Fault::Level::kSuspect;
  }
  Add({.code = "unknown-op",
       .level = Fault::Level::kUnchecked,
       .node = *marker,
       .message = fmt::format("OpenCV replaces some subgraphs with a {} by one layer when it reads "
                              "a binary file alone, so such ops, and this graph's inputs, attrs "
                              "and shapes, are not checked",
                              (*marker)->op())});
}

Net Importer::Run(const NodeOrder& order, const Interrupt& interrupt) {
  may_declare_shape_ = std::ranges::any_of(scope_.nodes, MayDeclareShape);
  std::vector<const Node*> nodes;
  for (const Node* node : order.sorted) {
    interrupt.Poll();
    if (node->damaged || node->op().empty() || node->symbol->node != node) continue;
    nodes.push_back(node);
    for (const Reference& input : node->inputs()) {
      const Operand& operand = Of(*node).operands.emplace_back(Resolve(input));
      if (operand.producer() == nullptr || IsBypassed(*node)) continue;
      Imported& producer = Of(*operand.producer());
      producer.users.push_back(node);
      producer.bias_add_users += node->op() == "BiasAdd" ? 1 : 0;
      producer.add_users += node->op() == "Add" ? 1 : 0;
      producer.ports_read.insert(std::max(operand.source->index, 0));
    }
    if (node->op() == "Const" || node->op() == "Dequantize") ReadConstant(*node);
  }
  for (size_t i = nodes.size(); i-- > 0;) {
    if (!IsBypassed(*nodes[i])) PropagateLayoutToInputs(*nodes[i]);
  }
  for (const Node* node : nodes) {
    interrupt.Poll();
    Import(*node);
    RecordShape(*node);
  }
  if (setup_.is_binary) AllowForSubgraphFusion();
  return std::move(net_);
}

}  // namespace graphdef::opencv
