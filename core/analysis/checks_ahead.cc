#include "core/analysis/checks_ahead.h"

#include <algorithm>
#include <iterator>

#include "core/rules/name_suggester.h"

namespace graphdef {

std::span<const Block* const> ChecksAhead::BlocksOf(size_t group) const {
  const std::span<const Block* const> rest = document_.blocks().subspan(group * kGroupSize);
  return rest.first(std::min(rest.size(), kGroupSize));
}

void ChecksAhead::Run(const RuleRunner& runner, RuleContext& context) {
  for (size_t end = group_count(); end > first_unclaimed_; --end) {
    const std::span<const Block* const> blocks = BlocksOf(end - 1);
    // What is reported for a syntax error depends on the errors before it.
    if (std::ranges::any_of(blocks, [](const Block* block) { return block->has_problems; }))
      continue;
    // Only the first misspelt names of a file get a suggestion, and these are probably later ones.
    context.suggester().RenewBudget(0);
    Result& result = results_[end - 1];
    for (size_t i = 0; i < blocks.size(); ++i) {
      const size_t before = context.findings.size();
      if (const Node* node = context.model().NodeOf(*blocks[i])) runner.CheckNode(*node, context);
      if (context.findings.size() == before) continue;
      result.counts.resize(blocks.size());
      result.counts[i] = context.findings.size() - before;
    }
    result.findings.assign(std::move_iterator(context.findings.begin()),
                           std::move_iterator(context.findings.end()));
    context.findings.clear();
    result.lacks_suggestions = context.suggester().budget() < 0;
    result.is_ready = true;
  }
}

ChecksAhead::Result* ChecksAhead::Take(size_t group, const NameSuggester& suggester) {
  first_unclaimed_ = group + 1;
  Result& result = results_[group];
  return result.is_ready && (!result.lacks_suggestions || suggester.budget() <= 0) ? &result
                                                                                   : nullptr;
}

}  // namespace graphdef
