// The findings of the rules that read more than one node, cached by the unit that each reads.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "core/analysis/rule_runner.h"

namespace graphdef {

class Passes {
 public:
  // Marks as stale what the edit may have changed, and moves the other findings with their text.
  void Apply(const Model& model, const Splice& splice, const ModelChanges& changes);

  // Both may throw Interrupted; what they have finished by then is kept.
  void RunStructurePasses(const RuleRunner& runner, RuleContext& context);
  void RunShapePass(const RuleRunner& runner, RuleContext& context);

  bool structure_is_up_to_date() const { return structure_is_up_to_date_; }
  bool shapes_are_up_to_date() const { return current_.contains(kShapes); }

  void AppendFindings(std::vector<Finding>& findings) const;
  uint64_t scopes_checked() const { return scopes_checked_; }

 private:
  enum class Kind : uint8_t { kContainer, kScope, kGraph, kMetaGraph, kShapes };
  using Unit = std::pair<Kind, const void*>;
  static constexpr Unit kShapes = {Kind::kShapes, nullptr};

  void MarkStale(Unit unit);
  void MarkStale(const Scope& scope);
  template <typename Check>
  void RunIfStale(Unit unit, RuleContext& context, const Check& check);

  std::set<Unit> current_;
  std::map<Unit, std::vector<Finding>> findings_;  // only of the units that have any
  bool structure_is_up_to_date_ = false;
  uint64_t scopes_checked_ = 0;
};

}  // namespace graphdef
