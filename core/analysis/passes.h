// Runs the rules that read more than one node, and caches their findings for each unit that they
// read: a container, scope, graph or meta graph.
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
  // Marks the units that the edit may have changed as stale, and shifts the spans of cached
  // findings to follow their text.
  void Apply(const Model& model, const Splice& splice, const ModelChanges& changes);

  // Call these in this order. They may throw Interrupted, and the results of the units finished by
  // then stay cached.
  void RunScopePasses(const RuleRunner& runner, RuleContext& context);
  void RunStructurePasses(const RuleRunner& runner, RuleContext& context);
  void RunShapePass(const RuleRunner& runner, RuleContext& context);

  bool scopes_are_up_to_date() const { return scopes_are_up_to_date_; }
  bool structure_is_up_to_date() const { return structure_is_up_to_date_; }
  bool shapes_are_up_to_date() const { return current_.contains(kShapes); }

  std::vector<const Finding*> findings() const;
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
  // Cached findings. Units without findings have no entry.
  std::map<Unit, std::vector<Finding>> findings_;
  bool scopes_are_up_to_date_ = false;
  bool structure_is_up_to_date_ = false;
  uint64_t scopes_checked_ = 0;
};

}  // namespace graphdef
