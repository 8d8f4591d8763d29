#include "core/refactor/scope_tensor.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/names/lookup.h"
#include "core/names/tensor_spelling.h"
#include "core/text/quote.h"

namespace graphdef::refactor {

ScopeTensor TensorNamed(const Scope& scope, std::string_view name) {
  const InputSpelling spelling = ParseInput(name, scope.function != nullptr);
  if (spelling.malformed || spelling.is_control) {
    throw InputError(Quoted(name) + " does not have the form NODE or NODE:INDEX");
  }
  const Symbol* symbol = scope.FindSymbol(spelling.name);
  if (symbol == nullptr || !symbol->is_defined()) throw NoSuchNode(scope, spelling.name);
  if (symbol->argument < 0 && spelling.output.empty()) {
    const Ports& outputs = symbol->node->type->outputs;
    const int64_t port = std::max(spelling.index, 0);
    if (outputs.known ? port < outputs.size() : scope.function == nullptr)
      return {symbol->node, port};
    if (outputs.known) {
      throw InputError(fmt::format("there is no tensor {}: the node has {}", Quoted(name),
                                   Counted(outputs.size(), "output")));
    }
  }
  const Source source = Resolve(scope, spelling);
  if (!source.found() || source.count != 1) {
    throw InputError(Quoted(name) + " does not name exactly one known tensor");
  }
  return {source.node, source.first};
}

std::vector<ScopeTensor> TensorsOf(const Source& source) {
  // In a graph, the port is written, so it is known even for an unknown op.
  const bool has_port = source.status == Source::kUnknowable && source.node != nullptr &&
                        source.node->scope->function == nullptr;
  std::vector<ScopeTensor> tensors;
  if ((!source.found() && !has_port) || source.count > kMaxExpandedInputs) return tensors;
  for (int64_t index = 0; index < source.count; ++index) {
    tensors.push_back({source.node, source.first + index});
  }
  return tensors;
}

std::string SpellTensor(const Scope& scope, ScopeTensor tensor) {
  if (scope.function == nullptr) return SpellInGraph(tensor.node->name(), tensor.port);
  if (tensor.node != nullptr) {
    return SpellInBody(tensor.node->name(), tensor.node->type->outputs, tensor.port);
  }
  const ArgRange& argument = *scope.function->arguments.ArgAt(tensor.port);
  if (!argument.def->is_list()) return std::string(argument.def->name);
  return fmt::format("{}:{}", argument.def->name, tensor.port - argument.begin);
}

DataType TypeOfTensor(const Scope& scope, ScopeTensor tensor) {
  const Ports& ports =
      tensor.node != nullptr ? tensor.node->type->outputs : scope.function->arguments;
  return WithoutRef(ports.TypeAt(tensor.port));
}

std::string UnusedName(const Scope& scope, std::string_view wanted) {
  std::string name(wanted);
  for (int serial = 1; scope.FindSymbol(name) != nullptr; ++serial) {
    name = fmt::format("{}_{}", wanted, serial);
  }
  return name;
}

}  // namespace graphdef::refactor
