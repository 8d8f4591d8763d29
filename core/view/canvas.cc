#include "core/view/canvas.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/graph/edges.h"
#include "core/graph/node_syntax.h"
#include "core/graph/order.h"
#include "core/shapes/shape_inference.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

constexpr size_t kLabelLimit = 48;
constexpr size_t kMostLabelledEdges = 3;

// Returns an edge label such as `:1 float[?,10]`. Unknown parts and an output index of 0 are
// omitted.
std::string TensorLabel(const Reference& input, const ShapeInference& shapes) {
  const Source source = Resolve(input);
  if (!source.found()) return "";
  std::string label;
  if (source.TypeAt() != DataType::kUnknown) label = ShortDataTypeName(source.TypeAt());
  if (source.count == 1) {
    const Shape shape = source.node != nullptr
                            ? shapes.OutputShape(*source.node, source.first)
                            : shapes.ArgumentShape(*input.user->scope->function, source.first);
    if (!shape.unknown_rank) label += ToString(shape);
  }
  if (source.node != nullptr && source.first > 0) {
    label = fmt::format(":{} {}", source.first, label);
  }
  return Printable(label, kLabelLimit);
}

Span ArgumentSpan(const Document& document, const Function& function, int32_t position) {
  const Tree tree = document.Parse(*function.signature_block);
  for (const Field argument : tree.field().children("input_arg")) {
    if (position-- == 0 && argument.Child("name")) return argument.Child("name").value_span();
  }
  return tree.field().name_span();
}

}  // namespace

Canvas::Canvas(const Analysis& analysis, std::span<const Finding> findings, const Scope& scope,
               size_t max_boxes)
    : analysis_(analysis), scope_(scope), max_boxes_(std::clamp<size_t>(max_boxes, 1, kMostBoxes)) {
  for (const Finding& finding : findings) {
    if (finding.severity > Severity::kWarning) continue;
    const Node* node = analysis.model().NodeOf(analysis.document().BlockAt(finding.span.begin));
    if (node == nullptr) continue;
    const Finding*& worst = worst_finding_[node];
    if (worst == nullptr || finding.severity < worst->severity) worst = &finding;
  }
  for (const Cycle& cycle : analysis.OrderOf(scope).cycles) {
    for (const Reference* edge : cycle) {
      cycle_edges_.insert(edge);
      cycle_nodes_.insert(edge->user);
    }
  }
}

size_t Canvas::Add(Box box) {
  picture_.boxes.push_back(std::move(box));
  return picture_.boxes.size() - 1;
}

size_t Canvas::AddNode(const Node& node, std::string_view label) {
  return Add({.kind = BoxKind::kNode,
              .name = std::string(node.name()),
              .label = Printable(label, kLabelLimit),
              .detail = Printable(node.op(), kLabelLimit),
              .span = NodeSyntax(node).anchor()});
}

size_t Canvas::AddNameScope(std::string_view name, std::string_view label, const Node& first,
                            size_t node_count) {
  return Add({.kind = BoxKind::kNameScope,
              .name = std::string(name),
              .label = Printable(label, kLabelLimit) + "/",
              .detail = Counted(static_cast<long long>(node_count), "node"),
              .span = NodeSyntax(first).anchor()});
}

std::optional<size_t> Canvas::AddArgumentOrUndefined(const Reference& input) {
  const Symbol& symbol = *input.symbol;
  if (const auto found = box_of_symbol_.find(&symbol); found != box_of_symbol_.end()) {
    return found->second;
  }
  if (is_full()) return std::nullopt;
  Box box{.name = std::string(symbol.name()), .label = Printable(symbol.name(), kLabelLimit)};
  if (symbol.argument >= 0) {
    box.kind = BoxKind::kArgument;
    box.detail = "argument";
    box.span = ArgumentSpan(analysis_.document(), *scope_.function, symbol.argument);
  } else {
    box.kind = BoxKind::kUndefined;
    box.detail = symbol.node == nullptr ? "not defined" : "malformed input";
    box.span = NodeSyntax(*input.user).Of(input).value_span();
  }
  return box_of_symbol_[&symbol] = Add(std::move(box));
}

void Canvas::AddMore(size_t neighbour, size_t count, bool upstream) {
  const size_t more =
      Add({.kind = BoxKind::kMore,
           .label = Counted(static_cast<long long>(count), upstream ? "more input" : "more use"),
           .span = box(neighbour).span});
  picture_.arrows.push_back(upstream ? Arrow{.from = more, .to = neighbour}
                                     : Arrow{.from = neighbour, .to = more});
}

bool Canvas::IsMarked(const Node& node) const {
  return worst_finding_.contains(&node) || cycle_nodes_.contains(&node);
}

void Canvas::Mark(size_t index, const Node& node) {
  Box& marked = box(index);
  marked.on_cycle |= cycle_nodes_.contains(&node);
  const auto found = worst_finding_.find(&node);
  if (found == worst_finding_.end()) return;
  const Finding& finding = *found->second;
  if (marked.severity && *marked.severity <= finding.severity) return;
  marked.severity = finding.severity;
  marked.code = Printable(finding.code, kLabelLimit);
  marked.message = finding.message;
  if (marked.kind == BoxKind::kNameScope) marked.span = finding.span;
}

void Canvas::Connect(size_t from, size_t to, const Reference& input) {
  Bundle& bundle = bundles_[{from, to, input.is_control()}];
  Arrow& arrow = bundle.arrow;
  arrow.from = from;
  arrow.to = to;
  arrow.is_control = input.is_control();
  arrow.closes_loop = IsBackEdge(input) && (bundle.edges.empty() || arrow.closes_loop);
  arrow.on_cycle |= cycle_edges_.contains(&input);
  bundle.edges.push_back(&input);
}

std::vector<std::string> Canvas::LabelsOf(const Bundle& bundle) const {
  if (bundle.arrow.is_control) return {};
  if (bundle.edges.size() > kMostLabelledEdges) {
    return {Counted(static_cast<long long>(bundle.edges.size()), "edge")};
  }
  std::vector<std::string> labels;
  for (const Reference* edge : bundle.edges) {
    std::string label = TensorLabel(*edge, analysis_.shapes());
    if (!label.empty() && std::ranges::find(labels, label) == labels.end()) {
      labels.push_back(std::move(label));
    }
  }
  return labels;
}

Picture Canvas::Finish(std::string subject, size_t boxes_left_out) && {
  std::vector<const Bundle*> bundles;
  bundles.reserve(bundles_.size());
  for (const auto& entry : bundles_) bundles.push_back(&entry.second);
  // If there are too many arrows, control edges are dropped first and edges on a cycle last.
  std::ranges::stable_sort(bundles, {}, [](const Bundle* bundle) {
    return std::pair(!bundle->arrow.on_cycle, bundle->arrow.is_control);
  });
  const size_t kept = std::min(bundles.size(), max_boxes_ * kArrowsPerBox);
  for (const Bundle* bundle : std::span(bundles).first(kept)) {
    picture_.arrows.emplace_back(bundle->arrow).labels = LabelsOf(*bundle);
  }

  picture_.caption = std::move(subject);
  if (scope_.function != nullptr) {
    picture_.caption += " in function " + Quoted(scope_.function->name());
  }
  std::vector<std::string> left_out;
  if (boxes_left_out > 0) {
    left_out.push_back(fmt::format("{} {}", boxes_left_out, boxes_left_out == 1 ? "box" : "boxes"));
  }
  if (kept < bundles.size()) {
    left_out.push_back(Counted(static_cast<long long>(bundles.size() - kept), "arrow"));
  }
  if (!left_out.empty())
    picture_.caption += fmt::format("; {} left out", Joined(left_out, " and "));
  return std::move(picture_);
}

}  // namespace graphdef
