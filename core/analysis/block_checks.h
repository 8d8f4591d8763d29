// The findings of single blocks. Only which blocks have any is remembered: the findings themselves
// are made anew each time, so no message or position can go stale.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "core/analysis/analysis.h"
#include "core/analysis/problems.h"
#include "core/analysis/rule_runner.h"

namespace graphdef {

class BlockChecks {
 public:
  void Apply(const Splice& splice, const ModelChanges& changes);
  void RecountAll();

  // `admit` gives a finding its final severity, or refuses it. Returns up to `cap` errors and as
  // many others, and counts the rest.
  Report Run(const RuleRunner& runner, RuleContext& context, ProblemReporter& problems,
             const std::function<bool(Finding&)>& admit, size_t cap);

  uint64_t nodes_checked() const { return nodes_checked_; }

 private:
  struct Candidate {
    const Block* block = nullptr;
    uint32_t errors = 0;
    uint32_t others = 0;
    bool is_counted = false;
  };

  bool check_all_ = true;
  bool had_follow_on_errors_ = false;
  std::vector<Candidate> candidates_;  // in file order
  uint64_t nodes_checked_ = 0;
};

}  // namespace graphdef
