// Runs the checks that read a single block, such as one node. It caches only which blocks have
// findings and recomputes the findings on each run, so no message or position can go stale.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "core/analysis/analysis.h"
#include "core/analysis/checks_ahead.h"
#include "core/analysis/problems.h"
#include "core/analysis/rule_runner.h"

namespace graphdef {

class BlockChecks {
 public:
  void Apply(const Splice& splice, const ModelChanges& changes);
  // Checks the blocks in `span` again, because it may have changed which findings are admitted.
  void Recount(Span span, const Document& document);
  bool is_first_run() const { return check_all_; }

  // Returns up to `cap` errors and up to `cap` other findings, and counts the rest as omitted.
  // `admit` sets a finding's final severity, or returns false to drop the finding. The first run
  // needs `ahead`, and the others take null.
  Report Run(const RuleRunner& runner, RuleContext& context, ProblemReporter& problems,
             const std::function<bool(Finding&)>& admit, size_t cap, ChecksAhead* ahead);

  uint64_t nodes_checked() const { return nodes_checked_; }

 private:
  struct Candidate {
    const Block* block = nullptr;
    uint32_t errors = 0;
    uint32_t others = 0;
    bool is_counted = false;
  };

  void RecountAll();

  bool check_all_ = true;
  bool had_follow_on_errors_ = false;
  // The blocks that had findings or have changed since the last run, in file order.
  std::vector<Candidate> candidates_;
  uint64_t nodes_checked_ = 0;
};

}  // namespace graphdef
