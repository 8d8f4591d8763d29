#include "core/names/tensor_spelling.h"

#include <fmt/core.h>

namespace graphdef {

std::string SpellInGraph(std::string_view node, int64_t port) {
  return port == 0 ? std::string(node) : fmt::format("{}:{}", node, port);
}

std::string SpellInBody(std::string_view node, const Ports& outputs, int64_t port) {
  const ArgRange& output = *outputs.ArgAt(port);
  return fmt::format("{}:{}:{}", node, output.def->name, port - output.begin);
}

}  // namespace graphdef
