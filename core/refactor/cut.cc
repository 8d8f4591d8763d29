#include "core/refactor/cut.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/graph/name_syntax.h"
#include "core/names/lookup.h"
#include "core/refactor/refactoring.h"
#include "core/text/quote.h"

namespace graphdef::refactor {
namespace {

// Parses `NODE` or `NODE:INDEX`. The returned port is -1 if there is no index.
Cut::Tensor ParseEndpoint(const Scope& scope, std::string_view endpoint) {
  const InputSpelling spelling = ParseInput(endpoint, false);
  if (spelling.malformed || spelling.is_control) {
    throw InputError(Quoted(endpoint) + " does not have the form NODE or NODE:INDEX");
  }
  const Node& node = NodeNamed(scope, spelling.name);
  const Ports& outputs = node.type->outputs;
  if (outputs.known && spelling.index >= outputs.size()) {
    throw InputError(fmt::format("there is no {}: the node has {}", Quoted(endpoint),
                                 Counted(outputs.size(), "output")));
  }
  return {&node, spelling.index};
}

}  // namespace

Cut::Cut(const Scope& scope, const std::vector<std::string>& inputs)
    : scope_(&scope), kept_(scope) {
  for (const std::string& endpoint : inputs) {
    Tensor tensor = ParseEndpoint(scope, endpoint);
    if (tensor.node->type->outputs.known && tensor.node->type->outputs.size() == 0) {
      throw InputError(Quoted(endpoint) + " has no output to cut at");
    }
    tensor.port = std::max<int64_t>(tensor.port, 0);
    if (tensor.node->op() == "Placeholder" && tensor.node->input_count == 0) continue;
    inputs_[{tensor.node->position, tensor.port}].tensor = tensor;
  }
}

std::vector<const Node*> Cut::Keep(std::string_view endpoint) {
  const auto stops_at = [&](const Input* input) {
    if (input != nullptr) {
      inputs_.at({input->tensor.node->position, input->tensor.port}).needed = true;
    }
    return input != nullptr;
  };
  const Tensor output = ParseEndpoint(*scope_, endpoint);
  if (stops_at(Find(output.node, output.port))) return {};
  // A node whose output is fed does not need to run, so a control edge from it does not keep it.
  return kept_.AddWithProducers({output.node}, [&](const Reference& edge) {
    return edge.is_control() ? !IsCut(*edge.target()) : !stops_at(InputAt(edge));
  });
}

void Cut::NamePlaceholders() {
  std::set<std::string> taken;
  for (auto& [key, input] : inputs_) {
    if (!input.needed) continue;
    const auto [node, port] = input.tensor;
    std::string& name = input.placeholder = node->name();
    if (port == 0 && !kept_.Has(*node)) continue;
    do {
      name += fmt::format("_{}", port);
    } while (scope_->FindSymbol(name) != nullptr || !taken.insert(name).second);
  }
}

const Cut::Input* Cut::InputAt(const Reference& edge) const {
  return edge.is_data() ? Find(edge.target(), edge.index) : nullptr;
}

const Cut::Input* Cut::InputAt(std::string_view endpoint) const {
  const InputSpelling spelling = ParseInput(endpoint, false);
  return Find(scope_->FindNode(spelling.name), spelling.index);
}

bool Cut::IsReplaced(const Node& node) const {
  const Input* input = Find(&node, 0);
  return input != nullptr && input->needed && !kept_.Has(node);
}

const Cut::Input* Cut::Find(const Node* node, int64_t index) const {
  if (node == nullptr) return nullptr;
  const auto found = inputs_.find({node->position, std::max<int64_t>(index, 0)});
  return found != inputs_.end() ? &found->second : nullptr;
}

bool Cut::IsCut(const Node& node) const {
  const auto first = inputs_.lower_bound({node.position, 0});
  return first != inputs_.end() && first->second.tensor.node == &node;
}

}  // namespace graphdef::refactor
