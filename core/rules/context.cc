#include "core/rules/context.h"

#include <algorithm>

namespace graphdef {

const Rule* FindRule(std::string_view code) {
  for (const Rule* rule : AllRules()) {
    if (rule->code == code) return rule;
  }
  return nullptr;
}

Finding& RuleContext::Report(Span span, std::string message) {
  return findings.emplace_back(Finding{
      .code = rule->code, .severity = rule->severity, .span = span, .message = std::move(message)});
}

Finding& RuleContext::Report(const Function* function, Span span, std::string message) {
  Finding& finding = Report(span, std::move(message));
  if (function != nullptr)
    finding.function = function->name().empty() ? "(unnamed)" : function->name();
  return finding;
}

Finding& RuleContext::Report(const Node& node, Span span, std::string message) {
  Finding& finding = Report(node.scope->function, span, std::move(message));
  if (!node.name().empty()) finding.node = node.name();
  return finding;
}

Finding& RuleContext::Report(const Reference& reference, std::string message) {
  return Report(*reference.user, SpanOf(reference), std::move(message));
}

const NodeSyntax& RuleContext::Syntax(const Node& node) {
  constexpr size_t kKept = 8;
  const auto it = std::find_if(recent_.rbegin(), recent_.rend(),
                               [&](const auto& syntax) { return &syntax->node() == &node; });
  if (it != recent_.rend()) {
    std::rotate(std::prev(it.base()), it.base(), recent_.end());
  } else {
    if (recent_.size() == kKept) recent_.erase(recent_.begin());
    recent_.push_back(std::make_unique<NodeSyntax>(node));
  }
  return *recent_.back();
}

}  // namespace graphdef
