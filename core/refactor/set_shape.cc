#include "core/refactor/set_shape.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "core/graph/fetches.h"
#include "core/names/lookup.h"
#include "core/names/name_sites.h"
#include "core/refactor/constant.h"
#include "core/refactor/resize/declared_shapes.h"
#include "core/refactor/resize/sized_operands.h"
#include "core/rewrite/source_edits.h"
#include "core/shapes/shape_inference.h"
#include "core/text/quote.h"
#include "core/text/split.h"

namespace graphdef::refactor {
namespace {

using shapes::Dims;

// Parses `-1,224,224,3`, in which `?` and `None` stand for -1, and brackets are optional.
Dims ParseSizes(std::string_view text) {
  if (text.size() >= 2 && ((text.front() == '[' && text.back() == ']') ||
                           (text.front() == '(' && text.back() == ')'))) {
    text = text.substr(1, text.size() - 2);
  }
  std::vector<int64_t> sizes;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view word = TakeUntil(rest, ',');
    int64_t& size = sizes.emplace_back(-1);
    if (word == "?" || word == "None") continue;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), size);
    if (error != std::errc() || end != word.data() + word.size() || size < -1) {
      throw InputError(
          fmt::format("{} is not a size; write a number, or -1 for any size", Quoted(word)));
    }
  }
  Dims shape(std::move(sizes));
  if (!shapes::IsValidShape(shape.view()))
    throw InputError("TensorFlow allows no shape as large as " + Quoted(text));
  return shape;
}

// A key stands for its input in every signature that has it, since they share their functions.
std::vector<const Node*> PlaceholdersNamed(const Analysis& analysis, const Graph& graph,
                                           std::string_view name) {
  const std::string& chosen = analysis.options().signature;
  std::vector<const Node*> nodes;
  for (const Endpoint& endpoint : EndpointsAround(graph)) {
    if (endpoint.place == Endpoint::kSignatureInput && endpoint.key == name &&
        (chosen.empty() || endpoint.owner == chosen)) {
      nodes.push_back(&NodeNamed(graph.scope, endpoint.text));
    }
  }
  if (nodes.empty()) nodes.push_back(&NodeNamed(graph.scope, name));
  for (const Node* node : nodes) {
    if (node->op() == "Placeholder" || node->op() == "PlaceholderV2") continue;
    throw InputError(
        fmt::format("{} is a {} and not a Placeholder; `edit extract --inputs` makes it one",
                    Quoted(node->name()), Printable(node->op())));
  }
  return nodes;
}

// Splits at the spaces before each `NAME=`, and drops the others, as in `x=1, 28 y=1`.
std::vector<std::string> SeparateAssignments(const std::vector<std::string>& texts) {
  std::vector<std::string> assignments;
  for (std::string_view rest : texts) {
    while (!rest.empty()) {
      const std::string_view word = TakeUntil(rest, ' ');
      if (word.empty()) continue;
      if (assignments.empty() || word.find('=') != std::string_view::npos)
        assignments.emplace_back();
      std::string& last = assignments.back();
      if (!last.empty() && last.back() != ',' && last.back() != '=' && word.front() != ',')
        last += ' ';
      last += word;
    }
  }
  return assignments;
}

void WriteInputShape(const Node& node, const Dims& shape, EditSet& edits) {
  const NodeSyntax syntax(node);
  if (const Field field = syntax.attr("shape").Child("value").Child("shape")) {
    resize::WriteShape(field, shape, edits);
    return;
  }
  edits.RemoveAttr(syntax, "shape");
  edits.Add(AppendFields(edits.document(), syntax.field(),
                         AttrEntryText("shape", "shape { " + ShapeFields(shape.view()) + "}")));
}

std::vector<std::string> DescribeObstacles(const Model& model,
                                           std::vector<resize::Obstacle> obstacles) {
  constexpr size_t kMostListed = 20;
  std::ranges::stable_sort(obstacles, std::greater(), &resize::Obstacle::fails);
  std::vector<std::string> lines;
  for (const resize::Obstacle& obstacle : obstacles) {
    if (lines.size() == kMostListed) {
      lines.push_back(fmt::format("and {} more", obstacles.size() - kMostListed));
      break;
    }
    lines.push_back(fmt::format("{}: {} ({}) {}", obstacle.fails ? "not carried" : "check",
                                DescribeBlock(model, *obstacle.node->block),
                                Printable(obstacle.node->op()), obstacle.reason));
  }
  return lines;
}

}  // namespace

Refactoring SetShapes(const Analysis& analysis, const Graph& graph,
                      const std::vector<std::string>& assignments) {
  if (analysis.dialect() == Dialect::kOpenCv) {
    throw InputError("set-shape follows TensorFlow's shapes, and this graph is checked for OpenCV");
  }
  RequireSoundSyntax(analysis.document());
  std::map<const Node*, Dims> inputs;
  Refactoring result;
  for (const std::string& assignment : SeparateAssignments(assignments)) {
    const size_t equals = assignment.rfind('=');
    if (equals == std::string::npos)
      throw InputError(Quoted(assignment) + " does not have the form NAME=-1,224,224,3");
    const Dims shape = ParseSizes(std::string_view(assignment).substr(equals + 1));
    for (const Node* node : PlaceholdersNamed(analysis, graph, assignment.substr(0, equals))) {
      if (!inputs.emplace(node, shape).second) continue;
      result.notes.push_back(fmt::format("{} had the shape {}, and has {}", Quoted(node->name()),
                                         ToString(analysis.shapes().OutputShape(*node, 0)),
                                         ToString(shape)));
    }
  }
  if (inputs.empty()) throw InputError("name an input and its shape, as in x=-1,224,224,3");

  EditSet edits(analysis.document());
  for (const auto& [node, shape] : inputs) WriteInputShape(*node, shape, edits);
  resize::Trace trace = resize::TraceShapes(analysis, graph, inputs);
  const std::vector<std::string> changes = resize::UpdateSizedOperands(graph, trace, edits);
  if (!changes.empty()) result.notes.push_back("changed the sizes for " + Joined(changes, "; "));
  if (const int64_t count = resize::UpdateDeclaredShapes(graph, trace, edits); count > 0) {
    result.notes.push_back("updated " + Counted(count, "declared shape"));
  }
  result.edits = edits.Finish();
  result.warnings = DescribeObstacles(analysis.model(), trace.obstacles);
  result.leaves_errors = std::ranges::any_of(trace.obstacles, &resize::Obstacle::fails);
  return Checked(analysis, std::move(result));
}

}  // namespace graphdef::refactor
