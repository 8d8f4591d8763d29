#include "core/refactor/name_choices.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/graph/endpoints.h"
#include "core/graph/fetches.h"
#include "core/graph/outputs.h"
#include "core/names/name_at.h"
#include "core/refactor/inline.h"
#include "core/shapes/shape_inference.h"
#include "core/text/quote.h"

namespace graphdef::refactor {
namespace {

using Choices = std::vector<NameChoice>;

Choices NodeChoices(const Scope& scope, bool (*is_wanted)(const Node& node)) {
  Choices choices;
  for (const Node* node : scope.nodes) {
    if (is_wanted(*node)) choices.push_back({std::string(node->name()), std::string(node->op())});
  }
  return choices;
}

Choices ArgumentChoices(std::span<const ArgDef> arguments, std::string_view detail) {
  Choices choices;
  for (const ArgDef& each : arguments) {
    choices.push_back({std::string(each.name), fmt::format("{} {}", detail, choices.size())});
  }
  return choices;
}

Choices TensorChoices(const Analysis& analysis, const Scope& scope) {
  constexpr int64_t kMostOutputs = 64;  // An attr can declare billions.
  const ShapeInference& shapes = analysis.shapes();
  Choices choices;
  if (scope.function != nullptr)
    choices = ArgumentChoices(scope.function->signature.inputs, "input");
  for (const Node* node : scope.nodes) {
    const int64_t count = std::clamp<int64_t>(node->type->outputs.size(), 1, kMostOutputs);
    for (int64_t port = 0; port < count; ++port) {
      const Shape shape = shapes.OutputShape(*node, port);
      choices.push_back(
          {port == 0 ? std::string(node->name()) : fmt::format("{}:{}", node->name(), port),
           fmt::format("{} {}", node->op(), shape.unknown_rank ? "" : ToString(shape))});
    }
  }
  return choices;
}

// The sizes as `set-shape` takes them: -1,224,224,3.
std::string SizesText(const Shape& shape) {
  std::vector<std::string> sizes;
  for (const int64_t size : shape.dims)
    sizes.push_back(std::to_string(std::max<int64_t>(size, -1)));
  return Joined(sizes, ",");
}

Choices InputChoices(const Analysis& analysis, const Scope& scope, bool with_sizes) {
  Choices choices;
  for (const Node* node : scope.nodes) {
    if (!IsInputOp(node->op())) continue;
    const Shape shape = analysis.shapes().OutputShape(*node, 0);
    choices.push_back({std::string(node->name()), fmt::format("{} {}", node->op(), ToString(shape)),
                       with_sizes ? SizesText(shape) : ""});
  }
  return choices;
}

Choices NameScopeChoices(const Scope& scope) {
  Choices choices;
  std::set<std::string_view> seen;
  for (const Node* node : scope.nodes) {
    const std::string_view name = node->name();
    for (size_t end = name.find('/'); end != std::string_view::npos;
         end = name.find('/', end + 1)) {
      const std::string_view prefix = name.substr(0, end);
      if (seen.insert(prefix).second) choices.push_back({std::string(prefix), "name scope"});
    }
  }
  return choices;
}

Choices FunctionChoices(const Graph& graph) {
  Choices choices;
  for (const Function* function : graph.functions) {
    choices.push_back({std::string(function->name()),
                       "function of " + Counted(function->scope.nodes.size(), "node")});
  }
  return choices;
}

Choices SignatureChoices(const Model& model, const Graph& graph) {
  if (graph.meta_graph == nullptr) return {};
  Choices choices;
  for (const Endpoint& endpoint : EndpointsOf(model, *graph.meta_graph)) {
    if (!IsCallerOutput(endpoint)) continue;
    if (choices.empty() || choices.back().name != endpoint.owner) {
      choices.push_back({endpoint.owner, "returns " + endpoint.key});
    } else {
      choices.back().detail += ", " + endpoint.key;
    }
  }
  return choices;
}

}  // namespace

Choices NameChoices(const Analysis& analysis, const Scope& scope, Names kind) {
  const Function* function = scope.function;
  switch (kind) {
    case Names::kNone:
      return {};
    case Names::kNodes:
      return NodeChoices(scope, [](const Node&) { return true; });
    case Names::kCalls:
      return NodeChoices(scope, [](const Node& node) { return IsCall(*node.type); });
    case Names::kVariables:
      return NodeChoices(scope, [](const Node& node) { return IsVariableOp(node.op()); });
    case Names::kTensors:
      return TensorChoices(analysis, scope);
    case Names::kInputs:
    case Names::kInputShapes:
      return InputChoices(analysis, scope, kind == Names::kInputShapes);
    case Names::kNameScopes:
      return NameScopeChoices(scope);
    case Names::kFunctions:
      return FunctionChoices(*scope.graph);
    case Names::kFunctionInputs:
      return function != nullptr ? ArgumentChoices(function->signature.inputs, "input") : Choices();
    case Names::kFunctionOutputs:
      return function != nullptr ? ArgumentChoices(function->signature.outputs, "output")
                                 : Choices();
    case Names::kSignatures:
      return SignatureChoices(analysis.model(), *scope.graph);
    case Names::kAll:
      break;
  }
  Choices all = NameChoices(analysis, scope, Names::kNodes);
  for (const Names more :
       {Names::kFunctionInputs, Names::kFunctionOutputs, Names::kNameScopes, Names::kFunctions}) {
    for (NameChoice& choice : NameChoices(analysis, scope, more)) all.push_back(std::move(choice));
  }
  return all;
}

std::string NameOfKindAt(const Model& model, Offset cursor, Names kind) {
  const Block& block = model.document().BlockAt(cursor);
  const Node* node = model.NodeOf(block);
  const std::optional<NameUse> use = NameAt(model, cursor);
  const bool is_on_function = use && use->name.kind == NameKind::kFunction;
  if (kind == Names::kFunctions) {
    if (is_on_function) return use->name.text;
    if (node != nullptr && IsCall(*node->type)) {
      return std::string(node->type->callee != nullptr ? node->op() : node->type->Func("f")->name);
    }
    const Scope* scope = model.ScopeOf(*block.after);
    return scope != nullptr && scope->function != nullptr ? std::string(scope->function->name())
                                                          : "";
  }
  std::string name = node != nullptr ? std::string(node->name()) : "";
  if (use && (!is_on_function || (kind == Names::kAll && node == nullptr))) name = use->name.text;
  if (kind == Names::kTensors && use && use->port > 0) return fmt::format("{}:{}", name, use->port);
  return kind == Names::kNameScopes ? name.substr(0, name.rfind('/')) : name;
}

}  // namespace graphdef::refactor
