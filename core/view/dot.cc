#include "core/view/dot.h"

#include <fmt/core.h>

#include <vector>

namespace graphdef {
namespace {

constexpr std::string_view kErrorColour = "#c62828";
constexpr std::string_view kWarningColour = "#b26a00";
constexpr std::string_view kFaintColour = "#757575";

// nslimit and mclimit bound the slowest phases of Graphviz's layout, at a small cost in quality.
constexpr std::string_view kPreamble = R"(digraph graphdef {
  graph [fontname="Helvetica" fontsize=11 nodesep=0.25 ranksep=0.3 nslimit=5 mclimit=0.5]
  node [fontname="Helvetica" fontsize=11 shape=box height=0.3 margin="0.14,0.06" fillcolor="#f5f5f5"]
  edge [fontname="Helvetica" fontsize=9 arrowsize=0.7 color="#616161"]
)";

// Returns an escaped `label` attribute. Graphviz expands sequences such as `\N` and HTML entities
// even inside quotes.
std::string Label(const std::vector<std::string>& lines) {
  std::string label;
  for (const std::string& line : lines) {
    if (line.empty()) continue;
    if (!label.empty()) label += "\\n";
    for (const char c : line) {
      if (c == '"' || c == '\\') label += '\\';
      label += c;
      if (c == '&') label += "amp;";
    }
  }
  // Replaces U+FFFE and U+FFFF with U+FFFD. XML forbids them, but Graphviz copies them into an SVG.
  for (const std::string_view forbidden : {"\xEF\xBF\xBE", "\xEF\xBF\xBF"}) {
    for (size_t at = 0; (at = label.find(forbidden, at)) != std::string::npos;) {
      label.replace(at, forbidden.size(), "\xEF\xBF\xBD");
    }
  }
  return fmt::format("label=\"{}\"", label);
}

std::string_view ShapeOf(BoxKind kind) {
  switch (kind) {
    case BoxKind::kNode:
      return R"(style="rounded,filled")";
    case BoxKind::kNameScope:
      return R"(shape=folder style=filled fillcolor="#e3ecf7")";
    case BoxKind::kArgument:
      return "shape=ellipse style=filled";
    case BoxKind::kUndefined:
      return R"(style="rounded,dashed")";
    case BoxKind::kMore:
      return "shape=plaintext";
  }
  return "";
}

std::string BoxStatement(const Box& box, size_t index, bool is_centre) {
  std::string classes(BoxKindName(box.kind));
  if (box.severity) classes += fmt::format(" {}", SeverityName(*box.severity));
  if (box.on_cycle) classes += " cycle";
  if (box.outside) classes += " outside";

  std::string_view colour;
  if (box.outside) colour = kFaintColour;
  if (box.severity == Severity::kWarning) colour = kWarningColour;
  if (box.severity == Severity::kError || box.on_cycle) colour = kErrorColour;

  std::string attributes(ShapeOf(box.kind));
  if (!colour.empty()) attributes += fmt::format(R"( color="{0}" fontcolor="{0}")", colour);
  if (is_centre) attributes += " penwidth=2.5";
  // The rule code or cycle also appears as text, for readers who cannot tell the colours apart.
  const std::string mark = box.code.empty() && box.on_cycle ? "on a cycle" : box.code;
  return fmt::format("  box{0} [id=box{0} class=\"{1}\" {2} {3}]\n", index, classes,
                     Label({box.label, box.detail, mark}), attributes);
}

std::string ArrowStatement(const Arrow& arrow) {
  std::vector<std::string> lines;
  lines.reserve(arrow.labels.size());
  // The leading space keeps the label from touching the arrow.
  for (const std::string& label : arrow.labels) lines.push_back(" " + label);
  std::string attributes = fmt::format(R"(class="{}{}")", arrow.is_control ? "control" : "data",
                                       arrow.on_cycle ? " cycle" : "");
  if (!lines.empty()) attributes += " " + Label(lines);
  if (arrow.is_control) attributes += " style=dashed";
  if (arrow.closes_loop) attributes += " constraint=false";
  if (arrow.on_cycle) attributes += fmt::format(R"( color="{}" penwidth=2)", kErrorColour);
  return fmt::format("  box{} -> box{} [{}]\n", arrow.from, arrow.to, attributes);
}

}  // namespace

std::string_view BoxKindName(BoxKind kind) {
  switch (kind) {
    case BoxKind::kNode:
      return "op";
    case BoxKind::kNameScope:
      return "name-scope";
    case BoxKind::kArgument:
      return "argument";
    case BoxKind::kUndefined:
      return "undefined";
    case BoxKind::kMore:
      return "more";
  }
  return "";
}

std::string ToDot(const Picture& picture, bool with_caption) {
  std::string dot(kPreamble);
  if (with_caption) dot += fmt::format("  graph [labelloc=t {}]\n", Label({picture.caption}));
  for (size_t i = 0; i < picture.boxes.size(); ++i) {
    // An overview's DOT text does not mark the focus, so moving the cursor needs no new layout.
    dot += BoxStatement(picture.boxes[i], i, picture.is_neighbourhood && picture.focus == i);
  }
  for (const Arrow& arrow : picture.arrows) dot += ArrowStatement(arrow);
  return dot + "}\n";
}

}  // namespace graphdef
