#include "core/diff/describe.h"

#include <fmt/core.h>

#include "core/diff/names.h"
#include "core/text/quote.h"

namespace graphdef::diff {

std::string Describe(const Side& side, Edge tensor) {
  const Vertex& vertex = side.flow.vertices[tensor.from];
  // Each signature has a placeholder of its own for the same key.
  if (const auto key = side.input_keys.find(vertex.node); key != side.input_keys.end())
    return "input " + Quoted(key->second);
  const bool shows_port = tensor.port > 0 && tensor.port < Edge::kColocation;
  std::string name =
      Quoted(shows_port ? fmt::format("{}:{}", vertex.name, tensor.port) : vertex.name);
  switch (vertex.role) {
    case Role::kOutput:
      return "output " + name;
    case Role::kLoopVariable:
      return fmt::format("variable {} of the loop {}", vertex.index, name);
    case Role::kLoopResult:
    case Role::kBranchResult:
      return Quoted(fmt::format("{}:{}", vertex.name, vertex.index));
    case Role::kBranch:
      return "a branch of " + name;
    case Role::kFunction:
      return "function " + name;
    case Role::kArgument:
      return "argument " + name;
    default:
      return name;
  }
}

std::optional<Place> PlaceOf(const Side& side, uint32_t vertex, std::string_view attr) {
  const Vertex& placed = side.flow.vertices[vertex];
  if (placed.node != nullptr) return PlaceOf(*placed.node, attr);
  if (placed.function != nullptr && placed.function->signature_block != nullptr) {
    const Tree tree = side.analysis.document().Parse(*placed.function->signature_block);
    return Place{tree.field().name_span(), {std::string(placed.function->name())}};
  }
  if (placed.role != Role::kOutput) return std::nullopt;
  for (const auto& [key, signature] : side.signatures) {
    const auto output = signature.outputs.find(std::string(placed.name));
    if (output != signature.outputs.end() && !output->second.roots.empty())
      return Place{output->second.span};
  }
  return std::nullopt;
}

}  // namespace graphdef::diff
