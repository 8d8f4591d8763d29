// Matches one pattern against the nodes of one graph or function body.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "core/graph/scope.h"
#include "core/query/term.h"
#include "core/support/interrupt.h"

namespace graphdef::query {

// What a term is matched against: a node, a function argument or an undefined input name.
struct Subject {
  const Symbol* symbol = nullptr;
  const Node* node = nullptr;
  int64_t port = -1;  // for a data input, the producer's output index
};

struct Binding {
  int capture = 0;
  Subject subject;
};
using Bindings = std::vector<Binding>;

// A backtracking matcher. A term without a repeated capture (see Term::tied) is evaluated at most
// once per node, so a pattern with no such capture takes O(pattern size * scope size) time.
class Matcher {
 public:
  Matcher(const Term& root, const Scope& scope, const Interrupt& interrupt);

  std::optional<Bindings> Match(const Node& node);

  // Whether the step budget for the scope is exhausted. After that, no node matches.
  bool gave_up() const { return steps_left_ < 0; }

 private:
  // A continuation that matches the remainder of the pattern with the current bindings.
  using Rest = std::function<bool()>;
  struct ListState;

  bool Spend(size_t steps);
  bool MatchTerm(const Term& term, const Subject& subject, const Rest& rest);
  bool MatchCaptured(const Term& term, const Subject& subject, const Rest& rest);
  bool MatchParts(const Term& term, const Subject& subject, const Rest& rest);
  bool MatchLists(const Term& term, size_t first, const Subject& subject, const Rest& rest);
  bool MatchItems(std::span<const ListItem> items, std::span<const Subject> subjects,
                  ListState& state);
  std::optional<Bindings> FirstMatch(const Term& term, const Subject& subject);

  const Term& root_;
  const Interrupt& interrupt_;
  int64_t steps_left_;
  Bindings bindings_;
  std::map<std::pair<const Term*, const Node*>, std::optional<Bindings>> remembered_;
};

}  // namespace graphdef::query
