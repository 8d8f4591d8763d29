#include "core/rules/name_suggester.h"

#include <optional>
#include <unordered_set>
#include <vector>

#include "core/graph/calls.h"
#include "core/graph/dependents.h"
#include "core/graph/name_syntax.h"
#include "core/graph/scope.h"
#include "core/schema/op_registry.h"
#include "core/text/spelling.h"

namespace graphdef {
namespace {

constexpr size_t kNeighbours = 1000;
constexpr size_t kClose = 100;
constexpr size_t kLongestProbed = 256;
constexpr size_t kCacheSize = 1000;

// Decides which nodes may be suggested for a name that is written in the node `user`.
class NodeFilter {
 public:
  NodeFilter(const Node* user, const Reference* input) : user_(user), input_(input) {}

  bool Allows(const Node& node) {
    if (&node == user_) return false;
    if (input_ == nullptr) return true;
    const bool is_back_edge = input_->is_data() && user_->type->flow == FlowRole::kMerge &&
                              node.type->flow == FlowRole::kNextIteration;
    if (!dependents_) dependents_.emplace(*user_);
    return is_back_edge || !dependents_->Contains(node);
  }

 private:
  const Node* user_;
  const Reference* input_;
  std::optional<Dependents> dependents_;
};

// Looks up every spelling that is one typo away from `written`, and returns the first that names a
// node that `filter` allows, or "". The cost does not depend on the size of the graph.
std::string ProbeTypos(const Scope& scope, const std::string& written, NodeFilter& filter) {
  std::string name;
  const auto exists = [&] {
    const Node* node = scope.FindNode(name);
    return node != nullptr && filter.Allows(*node);
  };
  for (size_t at = written.size() + 1; at-- > 0;) {
    (name = written).erase(at, 1);
    if (exists()) return name;
    name = written;
    if (at + 1 < name.size()) std::swap(name[at], name[at + 1]);
    if (exists()) return name;
    for (const size_t replaced : {1, 0}) {
      (name = written).replace(at, replaced, 1, ' ');
      for (name[at] = '-'; name[at] <= 'z'; ++name[at]) {
        if (IsNameCharacter(name[at]) && exists()) return name;
      }
    }
  }
  return "";
}

std::string FindNodeName(const Scope& scope, std::string_view written, const Node* user,
                         const Reference* input) {
  Speller speller(written);
  NodeFilter filter(user, input);
  // The filter may search the graph, so it is asked only about a name that would be the best yet.
  const auto consider = [&](const Node& node) {
    Speller with_node = speller;
    with_node.Consider(node.name());
    if (with_node.best() != speller.best() && filter.Allows(*node.symbol->node))
      speller = with_node;
  };
  if (scope.function != nullptr) {
    for (const ArgDef& arg : scope.function->signature.inputs) speller.Consider(arg.name);
  }
  // A node is usually defined just above its consumer, so search outwards from `user`: among
  // equally similar names, the nearest in the file wins.
  const size_t size = scope.nodes.size();
  const size_t origin = user != nullptr ? user->position : size;
  for (size_t step = 1; step <= kNeighbours && !(step > kClose && speller.is_near()); ++step) {
    if (step <= origin) consider(*scope.nodes[origin - step]);
    if (origin + step < size) consider(*scope.nodes[origin + step]);
  }
  if (size > kNeighbours && !speller.is_near() && written.size() >= 3 &&
      written.size() <= kLongestProbed) {
    if (std::string far = ProbeTypos(scope, std::string(written), filter); !far.empty()) return far;
  }
  return std::string(speller.best());
}

// Returns whether `caller` calls `callee`, directly or through other functions.
bool Calls(const Function& caller, const Function& callee) {
  std::unordered_set<const Function*> seen = {&caller};
  std::vector<const Function*> pending = {&caller};
  while (!pending.empty()) {
    const Function& function = *pending.back();
    pending.pop_back();
    for (const Node* node : function.scope.nodes) {
      if (node->damaged) continue;
      for (const Call& call : CallsOf(*node)) {
        if (call.callee == &callee) return true;
        if (call.callee != nullptr && seen.insert(call.callee).second)
          pending.push_back(call.callee);
      }
    }
  }
  return false;
}

// Adds the library's functions to `speller`, and returns the best name to call from `scope`. Only
// the best function is searched for recursion, so that a lookup takes linear time.
std::string FindCalleeName(const Scope& scope, Speller speller) {
  const std::string_view without_functions = speller.best();
  for (const Function* function : scope.graph->functions) {
    // Names are compared, because a library may hold identical copies of a function.
    if (scope.function == nullptr || function->name() != scope.function->name())
      speller.Consider(function->name());
  }
  const Function* best = scope.graph->FindFunction(speller.best());
  const bool recurses =
      best != nullptr && scope.function != nullptr && Calls(*best, *scope.function);
  return std::string(recurses ? without_functions : speller.best());
}

}  // namespace

std::string NameSuggester::NodeName(const Scope& scope, std::string_view written,
                                    const Node* user) {
  return CachedNodeName(scope, written, user, nullptr);
}

std::string NameSuggester::InputName(const Reference& input) {
  return CachedNodeName(*input.user->scope, input.symbol->name(), input.user, &input);
}

std::string NameSuggester::CachedNodeName(const Scope& scope, std::string_view written,
                                          const Node* user, const Reference* input) {
  if (budget_-- <= 0) return "";
  if (node_names_.size() > kCacheSize) node_names_.clear();
  const uint64_t edges_version = input != nullptr ? scope.edges_version : 0;
  std::tuple key(scope.names_version, edges_version, user, input, std::string(written));
  if (const auto known = node_names_.find(key); known != node_names_.end()) return known->second;
  if (postpones_long_searches && scope.nodes.size() > kNeighbours) return "";
  return node_names_.emplace(std::move(key), FindNodeName(scope, written, user, input))
      .first->second;
}

std::string NameSuggester::OpName(const OpRegistry& ops, const Scope& scope,
                                  std::string_view written) {
  if (budget_-- <= 0) return "";
  Speller speller(written);
  for (const std::string_view name : ops.Names()) speller.Consider(name);
  return FindCalleeName(scope, speller);
}

std::string NameSuggester::FunctionName(const Scope& scope, std::string_view written) {
  if (budget_-- <= 0) return "";
  return FindCalleeName(scope, Speller(written));
}

std::string NameSuggester::WeightName(const Weights& weights, std::string_view written) {
  if (budget_-- <= 0) return "";
  Speller speller(written);
  for (const auto& [name, weight] : weights) {
    if (weight.is_constant) speller.Consider(name);
  }
  return std::string(speller.best());
}

}  // namespace graphdef
