// The part of a graph that lies between given inputs and outputs.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "core/refactor/prune.h"

namespace graphdef::refactor {

class Cut {
 public:
  struct Tensor {
    const Node* node = nullptr;
    int64_t port = 0;
  };
  struct Input {
    Tensor tensor;
    bool needed = false;
    std::string placeholder;  // its name, once NamePlaceholders has run
  };
  using Inputs = std::map<std::pair<uint32_t, int64_t>, Input>;  // in file order

  // Throws InputError if an input names no tensor.
  Cut(const Scope& scope, const std::vector<std::string>& inputs);

  // Keeps what a node or tensor needs, as far back as the inputs, and returns the nodes that this
  // adds. Throws InputError likewise.
  std::vector<const Node*> Keep(std::string_view endpoint);
  // Call once, after the last Keep.
  void NamePlaceholders();

  const Scope& scope() const { return *scope_; }
  const NodeSubset& kept() const { return kept_; }
  const Inputs& inputs() const { return inputs_; }
  // The input that a data edge or an endpoint names; null if the graph is not cut there.
  const Input* InputAt(const Reference& edge) const;
  const Input* InputAt(std::string_view endpoint) const;
  // Whether the node gives its name to a Placeholder.
  bool IsReplaced(const Node& node) const;

 private:
  const Input* Find(const Node* node, int64_t index) const;
  bool IsCut(const Node& node) const;

  const Scope* scope_;
  NodeSubset kept_;
  Inputs inputs_;
};

}  // namespace graphdef::refactor
