// Calls the hooks of the rules that are switched on.
#pragma once

#include <cstdint>
#include <vector>

#include "core/rules/context.h"

namespace graphdef {

class RuleRunner {
 public:
  RuleRunner(const Options& options, Dialect dialect);

  void CheckNode(const Node& node, RuleContext& context) const;
  void CheckContainer(const Container& container, RuleContext& context) const;
  void CheckScope(const Scope& scope, RuleContext& context) const;
  void CheckGraph(const Graph& graph, RuleContext& context) const;
  void CheckMetaGraph(const MetaGraph& meta_graph, RuleContext& context) const;
  void CheckShapes(RuleContext& context) const;

  bool needs_shapes() const;

 private:
  template <typename Hook, typename... Arguments>
  void Run(Hook Rule::*hook, RuleContext& context, const Arguments&... arguments) const;

  std::vector<const Rule*> rules_;
  // The rules with a check_node hook, listed separately because that loop runs for every node.
  std::vector<const Rule*> attr_rules_;
  std::vector<const Rule*> node_rules_;
  std::vector<const Rule*> net_rules_;
};

}  // namespace graphdef
