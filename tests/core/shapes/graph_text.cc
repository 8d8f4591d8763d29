#include "tests/core/shapes/graph_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/shapes/pattern.h"
#include "core/shapes/shape_inference.h"
#include "core/text/split.h"
#include "tests/support/fixture.h"

namespace graphdef::testing {

std::string ShapeText(std::string_view shape) {
  if (shape == "<unknown>") return "shape { unknown_rank: true }";
  std::string text = "shape {";
  for (std::string_view rest = shape.substr(1, shape.size() - 2); !rest.empty();) {
    const std::string_view size = TakeUntil(rest, ',');
    text += fmt::format(" dim {{ size: {} }}", size == "?" ? "-1" : size);
  }
  return text + " }";
}

std::string NodeText(std::string_view name, std::string_view op, std::string_view inputs,
                     std::string_view attrs) {
  std::string text = fmt::format(R"(node {{ name: "{}" op: "{}" )", name, op);
  while (!inputs.empty()) text += fmt::format(R"(input: "{}" )", TakeUntil(inputs, ' '));
  return fmt::format("{}{} }}\n", text, attrs);
}

std::string SourceText(std::string_view name, std::string_view spec) {
  if (spec.ends_with(']') || spec.ends_with('>')) {
    const char kind = spec[0];
    if (kind == 'i' || kind == 'l' || kind == 'v') spec.remove_prefix(1);
    const char* dtype = kind == 'i' ? "DT_INT32" : kind == 'l' ? "DT_INT64" : "DT_FLOAT";
    return NodeText(name, kind == 'v' ? "VarHandleOp" : "Placeholder", "",
                    fmt::format("@dtype={} @shape={{ {} }}", dtype, ShapeText(spec)));
  }
  const bool is_scalar = spec.find(',') == std::string_view::npos;
  std::string values;
  int count = 0;
  for (std::string_view rest = TakeUntil(spec, '/'); !rest.empty(); ++count) {
    values += fmt::format(" int_val: {}", TakeUntil(rest, ','));
  }
  std::string shape = is_scalar ? "[]" : fmt::format("[{}]", count);
  if (!spec.empty()) shape = fmt::format("[{},{}]", spec, count / std::stoi(std::string(spec)));
  return NodeText(
      name, "Const", "",
      fmt::format("@dtype=DT_INT32 @value={{ tensor {{ dtype: DT_INT32 tensor_{}{} }} }}",
                  ShapeText(shape), values));
}

std::string FunctionText(std::string_view name, std::string_view arguments, std::string nodes,
                         std::string_view result, std::string_view fields) {
  for (size_t at = nodes.find("node {"); at != std::string::npos; at = nodes.find("node {", at)) {
    nodes.insert(at + 4, "_def");
  }
  std::string signature = fmt::format(R"(name: "{}")", name);
  while (!arguments.empty()) {
    signature +=
        fmt::format(R"( input_arg {{ name: "{}" type: DT_FLOAT }})", TakeUntil(arguments, ' '));
  }
  return fmt::format(R"(function {{ signature {{ {} output_arg {{ name: "r" type: DT_FLOAT }} }}
{}ret {{ key: "r" value: "{}" }} {} }}
)",
                     signature, nodes, result, fields);
}

std::string GraphText(std::string_view nodes) {
  return Expand(nodes) + "versions { producer: 2000 }\n";
}

std::string ShapesOf(const Analysis& analysis, std::string_view node, std::string_view function) {
  const Graph& graph = *analysis.model().main_graph();
  const Node& found =
      *(function.empty() ? graph.scope : graph.FindFunction(function)->scope).FindNode(node);
  std::string text;
  for (int64_t port = 0; port < std::clamp<int64_t>(found.type->outputs.size(), 1, 8); ++port) {
    text += (port > 0 ? " " : "") + ToString(analysis.shapes().OutputShape(found, port));
  }
  return text;
}

std::string Mismatches(Analysis& analysis) {
  analysis.RunPendingPasses();
  std::string text;
  for (const Finding& finding : analysis.Diagnose().findings) {
    if (finding.code != "shape-mismatch") continue;
    text += fmt::format("{} {}: {}\n", SeverityName(finding.severity), finding.node.value_or(""),
                        finding.message);
  }
  return text;
}

}  // namespace graphdef::testing
