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
    std::string placeholder;  // name of the new Placeholder; set by NamePlaceholders
  };
  using Inputs = std::map<std::pair<uint32_t, int64_t>, Input>;  // in file order

  // Throws InputError if one of `inputs` does not name a tensor.
  Cut(const Scope& scope, const std::vector<std::string>& inputs);

  // Keeps the node or tensor `endpoint` and everything that it depends on, stopping at the cut's
  // inputs. Returns the newly kept nodes. Throws InputError if `endpoint` names no node or tensor.
  std::vector<const Node*> Keep(std::string_view endpoint);
  // Chooses a Placeholder name for each needed input. Call this once, after the last Keep.
  void NamePlaceholders();

  const Scope& scope() const { return *scope_; }
  const NodeSubset& kept() const { return kept_; }
  const Inputs& inputs() const { return inputs_; }
  // Returns the cut input that a data edge or an endpoint names, or null if the graph is not cut at
  // that tensor.
  const Input* InputAt(const Reference& edge) const;
  const Input* InputAt(std::string_view endpoint) const;
  // Whether `node` is replaced by a Placeholder of the same name.
  bool IsReplaced(const Node& node) const;

 private:
  const Input* Find(const Node* node, int64_t index) const;
  bool IsCut(const Node& node) const;

  const Scope* scope_;
  NodeSubset kept_;
  Inputs inputs_;
};

}  // namespace graphdef::refactor
