// Finds "did you mean" suggestions for misspelt names. Searches are limited, so that they stay fast
// in large graphs.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <tuple>

#include "core/graph/weights.h"

namespace graphdef {

class OpRegistry;
struct Node;
struct Reference;
struct Scope;

// Each lookup returns the closest existing name. It returns "" if no name is close, or after
// kBudget lookups since the last RenewBudget().
class NameSuggester {
 public:
  // The most lookups between calls to RenewBudget(). More unknown names than this are unlikely to
  // be typos.
  static constexpr int kBudget = 50;

  void RenewBudget(int lookups = kBudget) { budget_ = lookups; }
  int budget() const { return budget_; }  // Negative once a lookup has been refused.

  // While set, a large scope is not searched for a node name, so that a keystroke is answered
  // sooner. A result that is still known from an earlier search is returned.
  bool postpones_long_searches = false;

  // Suggests a node or function argument in `scope`. `user` is the node that contains the misspelt
  // name, if there is one.
  std::string NodeName(const Scope& scope, std::string_view written, const Node* user = nullptr);
  // Like NodeName, for an input that names no node. It never suggests a node that depends on the
  // input's own node, because that would close a cycle.
  std::string InputName(const Reference& input);
  // These two never suggest a function whose call in `scope` would be recursive.
  std::string OpName(const OpRegistry& ops, const Scope& scope, std::string_view written);
  std::string FunctionName(const Scope& scope, std::string_view written);
  std::string WeightName(const Weights& weights, std::string_view written);

 private:
  // `input` is null unless the name is written in an input.
  std::string CachedNodeName(const Scope& scope, std::string_view written, const Node* user,
                             const Reference* input);

  int budget_ = kBudget;
  // The key holds the scope's two versions, the user, the input and the written name.
  std::map<std::tuple<uint64_t, uint64_t, const Node*, const Reference*, std::string>, std::string>
      node_names_;
};

}  // namespace graphdef
