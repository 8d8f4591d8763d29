// Lets a second thread help with the first run of the node rules. It works from the end of the
// text, and the first thread takes over the results that it would have found itself.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/analysis/rule_runner.h"

namespace graphdef {

class ChecksAhead {
 public:
  // The findings of one group of blocks, in order.
  struct Result {
    std::vector<Finding> findings;
    std::vector<uint32_t> counts;    // For each block. Empty if there are no findings.
    bool lacks_suggestions = false;  // A rule asked for a name to suggest, and got none.
    std::atomic<bool> is_ready = false;
  };

  explicit ChecksAhead(const Document& document)
      : document_(document), results_((document.blocks().size() + kGroupSize - 1) / kGroupSize) {}

  size_t group_count() const { return results_.size(); }
  std::span<const Block* const> BlocksOf(size_t group) const;

  // For the second thread, which needs a `context` of its own. Returns when the threads meet.
  void Run(const RuleRunner& runner, RuleContext& context);

  // For the first thread, which must ask about each group in order. Returns null if it has to check
  // the group itself.
  Result* Take(size_t group, const NameSuggester& suggester);

 private:
  static constexpr size_t kGroupSize = 256;

  const Document& document_;
  std::vector<Result> results_;
  std::atomic<size_t> first_unclaimed_ = 0;
};

}  // namespace graphdef
