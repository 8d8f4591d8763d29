#include "core/features/inlay_hints.h"

#include <algorithm>
#include <utility>

#include "core/features/support/blocks.h"
#include "core/features/support/port_names.h"
#include "core/features/support/tensor_label.h"
#include "core/graph/edges.h"
#include "core/graph/node_syntax.h"
#include "core/shapes/shape_inference.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

constexpr size_t kLongestArgument = 40;

std::string ArgumentLabel(std::string_view name) {
  return name.empty() ? "" : Printable(name, kLongestArgument) + ":";
}

std::string SourceLabel(const ShapeInference& shapes, const Scope& scope, const Source& source) {
  if (!source.found()) return "";
  if (source.count != 1) return Counted(source.count, "tensor");
  // A handle is always a scalar, so the shape of what it holds says more.
  if (source.node != nullptr && source.TypeAt() == DataType::kResource) {
    const std::optional<Shape> held = shapes.HeldShape(*source.node, source.first);
    if (held && !held->unknown_rank) return "resource of " + TensorLabel(DataType::kUnknown, *held);
  }
  return TensorLabel(source.TypeAt(), source.node != nullptr
                                          ? shapes.OutputShape(*source.node, source.first)
                                          : shapes.ArgumentShape(*scope.function, source.first));
}

// OpenCV's layers have neither TensorFlow's dtypes nor its outputs, and may read the weights file.
std::string OpenCvLabel(const Analysis& analysis, const Reference& input) {
  if (const Node* node = input.target()) {
    return TensorLabel(DataType::kUnknown,
                       analysis.shapes().OutputShape(*node, std::max(input.index, 0)));
  }
  const Weights* weights = analysis.options().weights.get();
  if (weights == nullptr) return "";
  const auto weight = weights->find(input.symbol->name());
  if (weight == weights->end() || !weight->second.is_constant) return "";
  return TensorLabel(weight->second.dtype, {.unknown_rank = false, .dims = weight->second.dims});
}

}  // namespace

std::vector<InlayHint> InlayHints(const Analysis& analysis, Span span, size_t limit,
                                  const Interrupt& interrupt) {
  std::vector<InlayHint> hints;
  const auto add = [&](Offset offset, InlayHint::Kind kind, std::string label) {
    if (!label.empty() && span.Touches(offset)) hints.push_back({offset, kind, std::move(label)});
  };
  const ShapeInference& shapes = analysis.shapes();
  for (const Block* block : BlocksIn(analysis.document(), span)) {
    interrupt.Poll();
    const Node* node = analysis.model().NodeOf(*block);
    if (node == nullptr || node->inputs().empty()) continue;
    const NodeSyntax syntax(*node);
    const PortNames names(*node);
    int64_t position = 0;
    bool position_known = true;
    for (const Reference& input : node->inputs()) {
      if (hints.size() >= limit) return hints;
      if (!input.is_data() || !syntax.Of(input)) continue;
      const Span written = syntax.Of(input).value_span();
      const Source source = Resolve(input);
      const int64_t count = source.found() ? source.count : 1;
      if (position_known) {
        add(written.begin, InlayHint::kArgument, ArgumentLabel(names.Input(position, count)));
      }
      add(written.end, InlayHint::kTensor,
          analysis.dialect() == Dialect::kOpenCv ? OpenCvLabel(analysis, input)
                                                 : SourceLabel(shapes, *node->scope, source));
      position += count;
      // In a function body, an input without an index may be a list of unknown length.
      if (source.status == Source::kUnknowable && node->scope->function != nullptr &&
          input.index < 0) {
        position_known = false;
      }
    }
  }
  return hints;
}

}  // namespace graphdef
