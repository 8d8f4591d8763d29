#include "core/shapes/call_inference.h"

#include <algorithm>

#include "core/graph/calls.h"
#include "core/graph/fetches.h"
#include "core/shapes/function_fields.h"

namespace graphdef::shapes {
namespace {

constexpr int kMaxCallDepth = 24;
constexpr std::string_view kDepthLimit = "calls nest more than 24 deep";
// Limits the number of nodes inferred inside calls in one run. Each new combination of argument
// shapes infers a function body again, so nested calls can take exponential time.
constexpr int64_t kBaseBudget = 50'000;
constexpr int64_t kBudgetPerNode = 8;
constexpr std::string_view kBudgetLimit = "following every call would take too long";

// Returns the cache key of a call, or nullopt if an attr value is a tensor, which has no text form.
std::optional<std::string> KeyOf(const Values& arguments, std::span<const Attr> bindings) {
  std::string key = std::to_string(arguments.size()) + ':';
  for (const Value* argument : arguments) {
    const auto address = reinterpret_cast<uintptr_t>(argument);
    key.append(reinterpret_cast<const char*>(&address), sizeof address);
  }
  for (const Attr& binding : bindings) {
    const std::optional<std::string> text = AttrValueText(binding.value);
    if (!text) return std::nullopt;
    key.append(binding.name).append("{").append(*text).append("}");
  }
  return key;
}

}  // namespace

void CallInference::Invalidate(const Function& function) {
  changed_.insert(&function);
  ranked_ = false;
}

void CallInference::Prepare(const Interrupt& interrupt) {
  interrupt_ = &interrupt;
  depth_ = 0;
  budget_ = kBaseBudget + kBudgetPerNode * model_.node_id_limit();
}

bool CallInference::Spend(int64_t work) {
  budget_ -= std::min(work, budget_ + 1);
  exhausted_ = exhausted_ || budget_ < 0;
  return budget_ >= 0;
}

void CallInference::Summarise(const Function& function) {
  Summary& summary = summaries_[&function] = {.is_generic = IsGeneric(function)};
  for (const Node* node : function.scope.nodes) {
    summary.has_switch = summary.has_switch || node->type->flow == FlowRole::kSwitch;
    if (!node->type->refers_to_functions()) continue;
    for (const graphdef::Call& call : CallsOf(*node)) {
      if (call.callee != nullptr && !call.attr.starts_with('_')) {
        summary.callees.push_back(call.callee);
      }
    }
  }
}

// Marks the functions whose calls nest at most kMaxCallDepth deep, and drops outdated cached
// results. Deciding this in advance makes a call's result independent of the order of the calls.
void CallInference::RankFunctions() {
  std::vector<const Function*> waiting;
  for (const Graph* graph : model_.graphs()) {
    for (const Function* function : graph->functions) {
      if (changed_.contains(function) || !summaries_.contains(function)) Summarise(*function);
      summaries_[function].is_shallow = false;
      waiting.push_back(function);
    }
  }
  const auto must_wait = [&](const Function* caller) {
    return std::ranges::any_of(summaries_[caller].callees, [&](const Function* callee) {
      return !summaries_[callee].is_shallow;
    });
  };
  for (int height = 0; height < kMaxCallDepth; ++height) {
    const auto ready = std::partition(waiting.begin(), waiting.end(), must_wait);
    if (ready == waiting.end()) break;
    for (const Function* function : std::span(ready, waiting.end())) {
      Summary& summary = summaries_[function];
      summary.is_shallow = true;
      if (std::ranges::any_of(summary.callees,
                              [&](const Function* callee) { return changed_.contains(callee); })) {
        summary.answers.clear();
        changed_.insert(function);
      }
    }
    waiting.erase(ready, waiting.end());
  }
  for (const Function* function : waiting) summaries_[function].answers.clear();
  has_deep_calls_ = !std::ranges::all_of(waiting, must_wait);
  changed_.clear();
  ranked_ = true;
}

CallResult CallInference::Call(const Graph& graph, const FuncValue& callee,
                               const Values& arguments) {
  const Function* function = graph.FindFunction(callee.name);
  if (function == nullptr || function->signature_damaged) return {};
  if (!ranked_) RankFunctions();
  Summary& summary = summaries_[function];
  if (!summary.is_shallow) return {.limit = has_deep_calls_ ? kDepthLimit : ""};

  const std::span<const Attr> bindings =
      callee.attrs.first(summary.is_generic ? callee.attrs.size() : 0);
  // A function that receives another function as an attr is not inferred, because RankFunctions
  // cannot see the calls that it makes through that attr.
  if (std::ranges::any_of(bindings, [](const Attr& binding) {
        return binding.value.kind == AttrKind::kFunc && !binding.name.starts_with('_');
      })) {
    return {};
  }
  const std::optional<std::string> key = KeyOf(arguments, bindings);
  if (!key) return {};
  if (const auto found = summary.answers.find(*key); found != summary.answers.end()) {
    // Copying cached results is charged to the budget if there are many, because a function can
    // declare far more results than a call has arguments.
    const int64_t excess = std::ssize(found->second.results) - std::ssize(arguments) - kMaxElements;
    return excess <= 0 || Spend(excess) ? found->second : CallResult{.limit = kBudgetLimit};
  }
  if (!Spend(std::ssize(function->scope.nodes) + std::ssize(arguments) + 1)) {
    return {.limit = kBudgetLimit};
  }
  if (depth_ > kMaxCallDepth) {
    exhausted_ = true;
    return {.limit = kDepthLimit};
  }

  std::optional<Instantiation> instantiation;
  if (summary.is_generic) {
    instantiation.emplace(*function, std::vector<Attr>(bindings.begin(), bindings.end()));
  }
  ++depth_;
  CallResult answer =
      Walk(*function, summary, instantiation ? &*instantiation : nullptr, arguments);
  --depth_;
  return summary.answers[*key] = std::move(answer);
}

CallResult CallInference::Walk(const Function& function, Summary& summary,
                               const Instantiation* instantiation, const Values& arguments) {
  const Ports& parameters =
      instantiation != nullptr ? instantiation->arguments() : function.arguments;
  if (!parameters.known || parameters.size() != std::ssize(arguments)) return {};

  CallResult answer;
  std::vector<const NodeResult*> results(function.scope.nodes.size(), &nodes_.unknown());
  const Views unknown = nodes_.unknown().other_outputs;
  const auto views_of = [&](const Node* node, int64_t port) {
    if (node != nullptr) return results[node->position]->Output(port);
    return port >= 0 && port < std::ssize(arguments) ? Views{arguments[port], arguments[port]}
                                                     : unknown;
  };
  std::vector<DataInput> sources;
  std::vector<Views> inputs;
  for (const Node* node : orders_.Get(function.scope, *interrupt_).sorted) {
    interrupt_->Poll();
    ++nodes_inferred_;
    const NodeType& type = TypeOf(*node, instantiation);
    if (!ExpandSoundInputs(*node, type, instantiation, sources)) continue;
    inputs.clear();
    for (const DataInput& source : sources) {
      inputs.push_back(IsBackEdge(*source.reference) ? unknown
                                                     : views_of(source.node, source.port));
    }
    const NodeResult& result =
        nodes_.Infer(*function.scope.graph, type, inputs, Declarations::kIgnored);
    results[node->position] = &result;
    if (result.fault == nullptr) continue;
    if (result.fault->kind == ShapeFault::Kind::kUnchecked) {
      answer.limit = result.fault->reason;
      continue;
    }
    const auto keep_first = [&](const ShapeFault*& first) {
      if (first != nullptr) return;
      auto& fault = values_.arena().New<ShapeFault>();
      fault = {.callee_node = node, .callee_fault = result.fault};
      first = &fault;
    };
    if (result.fault->kind == ShapeFault::Kind::kRefused) keep_first(answer.refused);
    if (summary.runs.empty()) summary.runs = NodesThatRun(function, *interrupt_);
    if (!summary.has_switch && summary.runs[node->position]) keep_first(answer.deduced);
  }

  if (!summary.returned) summary.returned = ReturnedNames(function);
  const Ports& outputs = instantiation != nullptr ? instantiation->results() : function.results;
  if (!outputs.known || outputs.args.size() != summary.returned->size()) return answer;
  if (!Spend(outputs.size())) {
    answer.limit = kBudgetLimit;
    return answer;
  }
  for (size_t i = 0; i < outputs.args.size(); ++i) {
    const InputSpelling name = ParseInput((*summary.returned)[i], /*in_function=*/true);
    const Source source = name.is_control ? Source() : Resolve(function.scope, name, instantiation);
    const bool fits = source.found() && source.count == outputs.args[i].count;
    for (int64_t k = 0; k < outputs.args[i].count; ++k) {
      answer.results.push_back(fits ? views_of(source.node, source.first + k) : unknown);
    }
  }
  return answer;
}

}  // namespace graphdef::shapes
