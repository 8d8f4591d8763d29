#include "core/rules/name_suggester.h"

#include "core/graph/name_syntax.h"
#include "core/graph/scope.h"
#include "core/text/spelling.h"

namespace graphdef {
namespace {

constexpr size_t kNeighbours = 1000;
constexpr size_t kClose = 100;
constexpr size_t kLongestProbed = 256;
constexpr size_t kCacheSize = 1000;

// Looks up every spelling that is one typo away from `written`, and returns the first that names a
// node other than `user`, or "". The cost does not depend on the size of the graph.
std::string ProbeTypos(const Scope& scope, const std::string& written, const Node* user) {
  std::string name;
  const auto exists = [&] {
    const Node* node = scope.FindNode(name);
    return node != nullptr && node != user;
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

std::string FindNodeName(const Scope& scope, std::string_view written, const Node* user) {
  Speller speller(written);
  if (scope.function != nullptr) {
    for (const ArgDef& arg : scope.function->signature.inputs) speller.Consider(arg.name);
  }
  // A node is usually defined just above its consumer, so search outwards from `user`: among
  // equally similar names, the nearest in the file wins.
  const size_t size = scope.nodes.size();
  const size_t origin = user != nullptr ? user->position : size;
  for (size_t step = 1; step <= kNeighbours && !(step > kClose && speller.is_near()); ++step) {
    if (step <= origin) speller.Consider(scope.nodes[origin - step]->name());
    if (origin + step < size) speller.Consider(scope.nodes[origin + step]->name());
  }
  if (size > kNeighbours && !speller.is_near() && written.size() >= 3 &&
      written.size() <= kLongestProbed) {
    if (std::string far = ProbeTypos(scope, std::string(written), user); !far.empty()) return far;
  }
  return std::string(speller.best());
}

}  // namespace

std::string NameSuggester::NodeName(const Scope& scope, std::string_view written,
                                    const Node* user) {
  if (budget_-- <= 0) return "";
  if (node_names_.size() > kCacheSize) node_names_.clear();
  const auto [it, is_new] =
      node_names_.try_emplace({scope.names_version, user, std::string(written)});
  if (is_new) it->second = FindNodeName(scope, written, user);
  return it->second;
}

std::string NameSuggester::OpName(const OpRegistry& ops, const Graph& graph,
                                  std::string_view written) {
  if (budget_-- <= 0) return "";
  Speller speller(written);
  for (const std::string_view name : ops.Names()) speller.Consider(name);
  for (const Function* function : graph.functions) speller.Consider(function->name());
  return std::string(speller.best());
}

std::string NameSuggester::FunctionName(const Graph& graph, std::string_view written) {
  if (budget_-- <= 0) return "";
  Speller speller(written);
  for (const Function* function : graph.functions) speller.Consider(function->name());
  return std::string(speller.best());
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
