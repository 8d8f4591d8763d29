// "Did you mean" for names, at a cost that does not grow with the graph.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <tuple>

#include "core/graph/weights.h"

namespace graphdef {

struct Graph;

// Each answer is empty if no name is close, or if the budget is spent.
class NameSuggester {
 public:
  // A file with more misspelt names than this has some other problem.
  static constexpr int kBudget = 50;

  void RenewBudget() { budget_ = kBudget; }

  // A node or argument. `user` is where the name is written, if in a node.
  std::string NodeName(const Scope& scope, std::string_view written, const Node* user = nullptr);
  std::string OpName(const OpRegistry& ops, const Graph& graph, std::string_view written);
  std::string FunctionName(const Graph& graph, std::string_view written);
  std::string WeightName(const Weights& weights, std::string_view written);

 private:
  int budget_ = kBudget;
  std::map<std::tuple<uint64_t, const Node*, std::string>, std::string> node_names_;
};

}  // namespace graphdef
