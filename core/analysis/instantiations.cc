#include "core/analysis/instantiations.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <set>
#include <unordered_set>

#include "core/graph/instantiation.h"
#include "core/graph/ports.h"
#include "core/rules/call_site.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

constexpr size_t kLongestBindings = 4096;
// The limit on checking work, measured in bytes of the function bodies and attr values checked.
constexpr size_t kBaseBudget = 8 << 20;
constexpr size_t kBudgetPerByte = 4;

// Returns the call's attr values as text, such as "T = DT_FLOAT". Returns nullopt if a value is
// still a placeholder, to be filled in by an outer call.
std::optional<std::string> BindingsText(const Call& call) {
  std::string text;
  for (const Attr& attr : call.bindings) {
    if (text.size() > kLongestBindings) break;

    if (attr.value.HasPlaceholder()) return std::nullopt;
    const bool is_type = attr.value.kind == AttrKind::kType && !attr.value.is_list;
    text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", attr.name,
                        is_type ? DataTypeName(attr.value.types()[0])
                                : AttrValueText(attr.value).value_or("a tensor"));
  }
  return text;
}

class InstantiationChecker {
 public:
  InstantiationChecker(const RuleRunner& runner, RuleContext& context)
      : runner_(runner),
        context_(context),
        budget_(kBaseBudget + kBudgetPerByte * context.document().size()) {}
  ~InstantiationChecker() { context_.instantiation = nullptr; }

  void Run(const Graph& graph) {
    for (const Function* function : graph.functions) {
      if (IsGeneric(*function)) generic_.insert(function);
    }
    if (generic_.empty()) return;
    for (Call& call : CallsIn(graph)) Enqueue(*call.node->type, call);
    for (; !pending_.empty() && !gave_up_; pending_.pop_front()) {
      context_.interrupt().Poll();
      Check(pending_.front());
    }
  }

 private:
  std::vector<Finding> CheckBody(const Function& function, const Instantiation* instantiation) {
    std::vector<Finding> findings;
    findings.swap(context_.findings);
    context_.instantiation = instantiation;
    for (const Node* node : function.scope.nodes) runner_.CheckNode(*node, context_);
    runner_.CheckScope(function.scope, context_);
    findings.swap(context_.findings);
    work_ += context_.document().SpanOf(*function.scope.container).size();
    return findings;
  }

  void ReportLimit(const Call& call, std::string message) {
    context_.instantiation = nullptr;
    context_.rule = FindRule("function-call");
    context_.Report(*call.node, rules::CallSpan(context_, call), std::move(message))
        .AsLimitNotice();
  }

  // `type` is the type of the calling node, with any placeholders replaced.
  void Enqueue(const NodeType& type, Call& call) {
    if (call.by_op_name() && generic_.contains(call.callee) && !too_wide_.contains(call.callee) &&
        HasUnboundPorts(type)) {
      too_wide_.insert(call.callee);
      ReportLimit(call, fmt::format("{} has more than {} arguments, so those that attrs describe "
                                    "are not checked in this call or in others like it",
                                    Quoted(call.callee_name), kWideFunction));
    }
    pending_.push_back(std::move(call));
  }

  void SkipLongBindings(const Call& call) {
    // A function with too many attrs already has a notice that covers all of its calls.
    if (HasTooManyAttrs(call.callee->signature) || !too_long_.insert(call.callee).second) return;
    ReportLimit(call, fmt::format("the attr values of this call take more than {} bytes, so the "
                                  "body of {} is not checked for it or for others like it",
                                  kLongestBindings, Quoted(call.callee_name)));
  }

  void GiveUp(const Call& call) {
    gave_up_ = true;
    ReportLimit(
        call, fmt::format(
                  "functions instantiate one another in too many ways; after {} of them, function "
                  "bodies are not checked with the attr values of this call or the remaining ones",
                  instantiations_.size()));
  }

  void Check(Call& call) {
    if (!generic_.contains(call.callee) || call.node->damaged || call.attr.starts_with('_')) return;
    if (work_ > budget_) return GiveUp(call);
    // Drop undeclared attrs that start with `_`, such as `_output_shapes`. They describe the call
    // node, and would make otherwise identical instantiations look different.
    std::erase_if(call.bindings, [&](const Attr& attr) {
      return attr.name.starts_with('_') && call.callee->signature.FindAttr(attr.name) == nullptr;
    });
    const std::optional<std::string> bindings = BindingsText(call);
    work_ += bindings ? bindings->size() : 0;
    if (!bindings) return;
    if (bindings->size() > kLongestBindings) return SkipLongBindings(call);
    if (!done_.emplace(call.callee, *bindings).second) return;
    if (baselined_.insert(call.callee).second) {
      for (const Finding& finding : CheckBody(*call.callee, nullptr))
        reported_.emplace(finding.code, finding.span.begin);
    }
    // Skip the body if an attr value has the wrong type: that error is reported at the call.
    std::vector<Attr> usable = call.bindings;
    for (const Attr& attr : usable) {
      const AttrDef* declared = call.callee->signature.FindAttr(attr.name);
      if (declared != nullptr && !declared->Accepts(attr.value)) return;
    }
    const Instantiation& instantiation =
        instantiations_.emplace_back(*call.callee, std::move(usable), call.by_op_name());
    for (Finding& finding : CheckBody(*call.callee, &instantiation)) {
      if (!reported_.emplace(finding.code, finding.span.begin).second) continue;
      finding.message += fmt::format(" (when {} calls {}{}{})", Quoted(call.node->name()),
                                     Quoted(call.callee_name), bindings->empty() ? "" : " with ",
                                     Printable(*bindings));
      // A fix that suits this call could break the function's other callers.
      finding.fixes.clear();
      context_.findings.push_back(
          finding.WithNote(rules::CallSpan(context_, call), "the call is here"));
    }
    for (const Node* node : call.callee->scope.nodes) {
      if (!node->type->has_placeholders) continue;
      const NodeType& type = instantiation.TypeOf(*node);
      for (Call& inner : CallsOf(*node, type)) Enqueue(type, inner);
    }
  }

  const RuleRunner& runner_;
  RuleContext& context_;
  std::unordered_set<const Function*> generic_;
  std::unordered_set<const Function*> baselined_;
  // The functions that already have a notice about their arguments, or about a call's attr values.
  std::unordered_set<const Function*> too_wide_;
  std::unordered_set<const Function*> too_long_;
  std::deque<Call> pending_;
  // Kept alive because the calls in pending_ point into their attr values.
  std::deque<Instantiation> instantiations_;
  std::set<std::pair<const Function*, std::string>> done_;
  std::set<std::pair<std::string_view, Offset>> reported_;
  size_t budget_;
  size_t work_ = 0;
  bool gave_up_ = false;
};

}  // namespace

void CheckInstantiations(const Graph& graph, const RuleRunner& runner, RuleContext& context) {
  InstantiationChecker(runner, context).Run(graph);
}

}  // namespace graphdef
