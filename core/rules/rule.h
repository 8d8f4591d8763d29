// A rule is one file, core/rules/checks/NAME.cc, that defines `rules::NAME::kRule`.
// The build lists them.
#pragma once

#include <span>
#include <string_view>

#include "core/rules/finding.h"

namespace graphdef {

class RuleContext;
struct Container;
struct Graph;
struct MetaGraph;
struct Node;
struct NodeType;
struct Scope;

// The hooks that a rule fills in say what it reads, and so when it runs again.
struct Rule {
  std::string_view code;
  Severity severity = Severity::kError;
  std::string_view summary;      // one line
  std::string_view explanation;  // Markdown
  std::string_view example;      // a whole file that the rule fires on
  bool for_tensorflow = true;
  bool for_opencv = false;

  // On each keystroke, for undamaged nodes. `type` is the node's, as instantiated.
  // Reads the type alone, so a clean result holds for every node that shares it.
  void (*check_attrs)(const Node& node, const NodeType& type, RuleContext& context) = nullptr;
  // Also reads the node's inputs and what they name, signatures and versions.
  void (*check_node)(const Node& node, const NodeType& type, RuleContext& context) = nullptr;

  // When the document settles. Reads the fields directly in a container.
  void (*check_container)(const Container& container, RuleContext& context) = nullptr;
  // Reads a whole scope, with a function's signature and returns.
  void (*check_scope)(const Scope& scope, RuleContext& context) = nullptr;
  // Reads a graph with all its functions.
  void (*check_graph)(const Graph& graph, RuleContext& context) = nullptr;
  // Reads a meta graph with its graph.
  void (*check_meta_graph)(const MetaGraph& meta_graph, RuleContext& context) = nullptr;
  // Last of all, on any change. Reads anything, shapes included.
  void (*check_shapes)(RuleContext& context) = nullptr;
};

std::span<const Rule* const> AllRules();  // sorted by file name
const Rule* FindRule(std::string_view code);

}  // namespace graphdef
