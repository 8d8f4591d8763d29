#include "core/graph/dropout.h"

#include <algorithm>

#include "core/graph/edges.h"

namespace graphdef {
namespace {

// Returns the first consumer of `node` that has one of `ops`, or null.
const Node* ConsumerOf(const Node& node, std::initializer_list<std::string_view> ops) {
  for (const Reference* use : UsesOf(*node.symbol)) {
    if (use->is_data() && std::ranges::count(ops, use->user->op()) > 0) return use->user;
  }
  return nullptr;
}

std::string_view NameScopeOf(const Node& node) {
  return node.name().substr(0, node.name().rfind('/') + 1);
}

// Whether the random op takes its shape from the tensor that `edge` reads.
bool IsShapedLike(const Node& random, const Reference& edge) {
  const Node* shape = random.input_count > 0 ? random.inputs().front().target() : nullptr;
  return shape != nullptr && shape->op() == "Shape" && shape->input_count > 0 &&
         shape->inputs().front().symbol == edge.symbol;
}

// Finds the scaling. A product just before a dropout that does not scale looks the same, so it
// counts only if the noise has the shape of its operand, or it is in the dropout's name scope.
void FindScaling(const Node& random, Dropout& dropout) {
  const Node* scaling = dropout.masked->target();
  if (scaling == nullptr || scaling->input_count < 2 || IsShapedLike(random, *dropout.masked))
    return;
  const bool divides = scaling->op() == "RealDiv" || scaling->op() == "Div";
  if (!divides && scaling->op() != "Mul") return;
  const Reference* operand = scaling->references;
  if (!divides && IsShapedLike(random, operand[1])) ++operand;
  const std::string_view name_scope = NameScopeOf(*scaling);
  const bool is_own = !name_scope.empty() && name_scope == NameScopeOf(*dropout.output);
  if (!operand->is_data() || (!is_own && !IsShapedLike(random, *operand))) return;
  dropout.input = operand;
  dropout.nodes.push_back(scaling);
}

}  // namespace

bool IsUniformRandom(const NodeType& type) {
  return type.op_name == "RandomUniform" || type.op_name == "StatelessRandomUniform" ||
         type.op_name == "StatelessRandomUniformV2";
}

std::optional<Dropout> DropoutOf(const Node& random) {
  constexpr size_t kMaxArithmetic = 3;
  if (!IsUniformRandom(*random.type)) return std::nullopt;
  Dropout dropout{.nodes = {&random}};
  const Node* mask = nullptr;
  while ((mask = ConsumerOf(*dropout.nodes.back(), {"Floor", "Greater", "GreaterEqual", "Less"})) ==
         nullptr) {
    const Node* noise = ConsumerOf(*dropout.nodes.back(), {"Add", "AddV2", "Mul"});
    if (noise == nullptr || dropout.nodes.size() > kMaxArithmetic) return std::nullopt;
    dropout.nodes.push_back(noise);
  }
  dropout.nodes.push_back(mask);
  if (const Node* cast = ConsumerOf(*mask, {"Cast"})) dropout.nodes.push_back(mask = cast);
  dropout.output = ConsumerOf(*mask, {"Mul", "Select", "SelectV2"});
  if (dropout.output == nullptr || dropout.output->input_count < 2) return std::nullopt;
  dropout.nodes.push_back(dropout.output);
  const Reference* operands = dropout.output->references;
  dropout.masked = operands[0].target() == mask ? &operands[1] : &operands[0];
  FindScaling(random, dropout);
  return dropout;
}

std::vector<Dropout> DropoutsIn(const Scope& scope) {
  std::vector<Dropout> dropouts;
  for (const Node* node : scope.nodes) {
    if (std::optional<Dropout> dropout = DropoutOf(*node)) dropouts.push_back(std::move(*dropout));
  }
  return dropouts;
}

}  // namespace graphdef
