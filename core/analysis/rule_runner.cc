#include "core/analysis/rule_runner.h"

#include <algorithm>

#include "core/graph/instantiation.h"
#include "core/support/input_error.h"
#include "core/text/quote.h"

namespace graphdef {

RuleRunner::RuleRunner(const Options& options, Dialect dialect) {
  for (const Rule* rule : AllRules()) {
    const auto setting = options.severities.find(rule->code);
    if (setting != options.severities.end() && !setting->second) continue;
    if (dialect == Dialect::kOpenCv && rule->check_opencv_net != nullptr)
      net_rules_.push_back(rule);
    if (!(dialect == Dialect::kOpenCv ? rule->for_opencv : rule->for_tensorflow)) continue;
    rules_.push_back(rule);
    if (rule->check_attrs != nullptr) attr_rules_.push_back(rule);
    if (rule->check_node != nullptr) node_rules_.push_back(rule);
  }
}

template <typename Hook, typename... Arguments>
void RuleRunner::Run(Hook Rule::*hook, RuleContext& context, const Arguments&... arguments) const {
  for (const Rule* rule : rules_) {
    context.rule = rule;
    if (rule->*hook != nullptr) (rule->*hook)(arguments..., context);
  }
}

void RuleRunner::CheckNode(const Node& node, RuleContext& context) const {
  if (node.damaged) return;
  const NodeType& type = TypeOf(node, context.instantiation);
  std::vector<bool>& is_clean = context.has_clean_attrs;
  if (is_clean.empty()) is_clean.resize(context.model().types().size());
  if (!is_clean[type.id]) {
    const size_t before = context.findings.size();
    for (const Rule* rule : attr_rules_) {
      context.rule = rule;
      rule->check_attrs(node, type, context);
    }
    // A clean result is not cached for a type with placeholders: they are valid inside a function
    // and an error outside, so the result depends on the node. Instantiated types all have id 0.
    is_clean[type.id] = context.findings.size() == before && !type.has_placeholders && type.id != 0;
  }
  for (const Rule* rule : node_rules_) {
    context.rule = rule;
    rule->check_node(node, type, context);
  }
}

void RuleRunner::CheckContainer(const Container& container, RuleContext& context) const {
  Run(&Rule::check_container, context, container);
}

void RuleRunner::CheckScope(const Scope& scope, RuleContext& context) const {
  Run(&Rule::check_scope, context, scope);
  for (const CustomRule& custom : context.options().custom_rules) {
    const Rule rule{.code = custom.code, .severity = custom.severity};
    context.rule = &rule;
    try {
      for (const Node* node : custom.find(scope)) {
        context.interrupt().Poll();
        context.Report(*node, context.SpanOf(*node), Printable(custom.message, 2000));
      }
    } catch (const InputError& error) {
      const Node& first = *scope.nodes.front();
      context.Report(first, context.SpanOf(first),
                     std::string("this rule could not be checked here: ") + error.what());
    }
    context.rule = nullptr;
  }
}

void RuleRunner::CheckGraph(const Graph& graph, RuleContext& context) const {
  Run(&Rule::check_graph, context, graph);
}

void RuleRunner::CheckMetaGraph(const MetaGraph& meta_graph, RuleContext& context) const {
  Run(&Rule::check_meta_graph, context, meta_graph);
}

void RuleRunner::CheckShapes(RuleContext& context) const {
  Run(&Rule::check_shapes, context);
  for (const Rule* rule : net_rules_) {
    context.rule = rule;
    rule->check_opencv_net(context);
  }
}

bool RuleRunner::needs_shapes() const {
  return !net_rules_.empty() || std::ranges::any_of(rules_, [](const Rule* rule) {
    return rule->check_shapes != nullptr;
  });
}

}  // namespace graphdef
