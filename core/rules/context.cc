#include "core/rules/context.h"

#include <algorithm>

#include "core/checkpoint/folder.h"
#include "core/checkpoint/restore.h"
#include "core/graph/object_graph.h"

namespace graphdef {
namespace {

// Node and function names are truncated to this length, because every finding stores a copy.
constexpr size_t kLongestName = 4096;

std::vector<Span> SignatureSpans(const Function& function, std::string_view part) {
  const Document& document = function.scope.model->document();
  const Block* block = function.signature_block != nullptr ? function.signature_block
                                                           : function.scope.container->opener;
  const Tree tree = document.Parse(block != nullptr ? *block : *document.blocks().front());
  const auto span_of = [](Field field) {
    if (field.kind() == ValueKind::kString) return field.value_span();
    const Field name = field.Child("name");
    return name ? name.value_span() : field.name_span();
  };
  if (part.empty()) return {span_of(tree.field())};
  std::vector<Span> spans;
  for (const Field field : tree.field().children(part)) spans.push_back(span_of(field));
  return spans;
}

}  // namespace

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
    finding.function =
        function->name().empty() ? "(unnamed)" : function->name().substr(0, kLongestName);
  return finding;
}

Finding& RuleContext::Report(const Node& node, Span span, std::string message) {
  Finding& finding = Report(node.scope->function, span, std::move(message));
  if (!node.name().empty()) finding.node = node.name().substr(0, kLongestName);
  return finding;
}

Finding& RuleContext::Report(const Reference& reference, std::string message) {
  return Report(*reference.user, SpanOf(reference), std::move(message));
}

Span RuleContext::SignatureSpan(const Function& function, std::string_view part, size_t index) {
  const auto [it, is_new] = signature_spans_.try_emplace({&function, std::string(part)});
  if (is_new) it->second = SignatureSpans(function, part);
  return it->second.at(index);
}

const Checkpoint* RuleContext::checkpoint() const {
  const ModelFolder* folder = options().folder.get();
  return folder != nullptr && folder->checkpoint ? &*folder->checkpoint : nullptr;
}

const std::vector<RestoredTensor>& RuleContext::restored() {
  if (restored_ == nullptr) {
    restored_ = std::make_shared<std::vector<RestoredTensor>>(
        checkpoint() != nullptr
            ? RestoredTensors(model().chosen_graphs(), checkpoint()->index, interrupt())
            : std::vector<RestoredTensor>());
  }
  return *restored_;
}

const std::vector<SavedObject>& RuleContext::ObjectsOf(const Container& object_graph) {
  if (object_graph_ != &object_graph) {
    objects_ = std::make_shared<std::vector<SavedObject>>(ReadObjectGraph(model(), object_graph));
    object_graph_ = &object_graph;
  }
  return *objects_;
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
