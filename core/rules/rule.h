// The interface of a lint rule. Each rule is one file, core/rules/checks/NAME.cc, that defines
// `rules::NAME::kRule`. The build generates the table of all rules from those files.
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

// A lint rule. It sets one or more of the check_* hooks. Each hook may read only a certain part of
// the model, and runs again when an edit changes that part.
struct Rule {
  std::string_view code;
  Severity severity = Severity::kError;
  std::string_view summary;      // A one-line description of the rule.
  Remedy remedy;                 // For the findings that name no remedy of their own.
  std::string_view explanation;  // The rule's documentation, in Markdown.
  std::string_view example;      // A complete file that triggers the rule.
  bool for_tensorflow = true;
  bool for_opencv = false;

  // The next two hooks run right after each edit, on nodes without syntax errors. `type` holds the
  // node's op and attrs, with placeholders replaced if a particular call is being checked.
  //
  // This hook may depend only on `type`: once it finds nothing, it is skipped for all other nodes
  // that share the type.
  void (*check_attrs)(const Node& node, const NodeType& type, RuleContext& context) = nullptr;
  // This hook may also read the node's inputs, the nodes that they refer to, function signatures
  // and the graph's `versions`.
  void (*check_node)(const Node& node, const NodeType& type, RuleContext& context) = nullptr;

  // The remaining hooks run when the user pauses typing.
  //
  // This hook may read the direct fields of one container message, such as a GraphDef.
  void (*check_container)(const Container& container, RuleContext& context) = nullptr;
  // This hook may read all nodes of one graph or function body, and that function's signature and
  // `ret` entries.
  void (*check_scope)(const Scope& scope, RuleContext& context) = nullptr;
  // This hook may read one graph, all its functions, and the meta graph around it.
  void (*check_graph)(const Graph& graph, RuleContext& context) = nullptr;
  // This hook may read one MetaGraphDef and its graph.
  void (*check_meta_graph)(const MetaGraph& meta_graph, RuleContext& context) = nullptr;
  // This hook runs last, after any change. It may read everything, including inferred shapes.
  void (*check_shapes)(RuleContext& context) = nullptr;
  // This hook runs with check_shapes, but for OpenCV graphs only, whatever `for_opencv` says.
  void (*check_opencv_net)(RuleContext& context) = nullptr;
};

std::span<const Rule* const> AllRules();  // sorted by file name
const Rule* FindRule(std::string_view code);

}  // namespace graphdef
