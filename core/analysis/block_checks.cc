#include "core/analysis/block_checks.h"

#include <algorithm>
#include <unordered_set>

namespace graphdef {

void BlockChecks::Apply(const Splice& splice, const ModelChanges& changes) {
  if (check_all_) return;
  std::unordered_set<const Block*> stale(splice.removed.begin(), splice.removed.end());
  std::vector<const Block*> fresh = splice.added;
  for (const Node* node : changes.nodes) fresh.push_back(node->block);
  const auto is_earlier = [](const Block* a, const Block* b) { return a->index < b->index; };
  std::sort(fresh.begin(), fresh.end(), is_earlier);
  fresh.erase(std::unique(fresh.begin(), fresh.end()), fresh.end());
  std::erase_if(candidates_, [&](const Candidate& candidate) {
    return stale.contains(candidate.block) ||
           std::binary_search(fresh.begin(), fresh.end(), candidate.block, is_earlier);
  });
  const size_t kept = candidates_.size();
  for (const Block* block : fresh) candidates_.push_back({block});
  std::inplace_merge(
      candidates_.begin(), candidates_.begin() + kept, candidates_.end(),
      [&](const Candidate& a, const Candidate& b) { return is_earlier(a.block, b.block); });
}

void BlockChecks::RecountAll() {
  for (Candidate& candidate : candidates_) candidate.is_counted = false;
}

Report BlockChecks::Run(const RuleRunner& runner, RuleContext& context, ProblemReporter& problems,
                        const std::function<bool(Finding&)>& admit, size_t cap) {
  const auto for_each_candidate = [&](const auto& visit) {
    if (check_all_) {
      for (const Block* block : context.document().blocks()) visit(Candidate{block});
    } else {
      for (const Candidate& candidate : candidates_) visit(candidate);
    }
  };
  for_each_candidate([&](const Candidate& candidate) {
    if (candidate.block->has_problems) problems.Survey(*candidate.block, context.document());
  });
  if (had_follow_on_errors_ || problems.has_follow_on_errors()) RecountAll();
  had_follow_on_errors_ = problems.has_follow_on_errors();

  Report report;
  size_t errors = 0;
  size_t others = 0;
  std::vector<Candidate> with_findings;
  const auto visit = [&](Candidate candidate) {
    const bool is_wanted = errors < cap && (candidate.errors > 0 || others < cap);
    if (candidate.is_counted && !is_wanted) {
      report.omitted += candidate.errors + candidate.others;
      with_findings.push_back(candidate);
      return;
    }
    const Block& block = *candidate.block;
    if (block.has_problems) problems.Report(block, context);
    if (const Node* node = context.model().NodeOf(block)) {
      runner.CheckNode(*node, context);
      ++nodes_checked_;
    }
    if (context.findings.empty() && !block.has_problems) return;
    candidate = {.block = &block, .is_counted = true};
    for (Finding& finding : context.findings) {
      if (!admit(finding)) continue;
      const bool is_error = finding.severity == Severity::kError;
      ++(is_error ? candidate.errors : candidate.others);
      if (++(is_error ? errors : others) <= cap) {
        report.findings.push_back(std::move(finding));
      } else {
        ++report.omitted;
      }
    }
    context.findings.clear();
    with_findings.push_back(candidate);
  };
  for_each_candidate(visit);
  candidates_ = std::move(with_findings);
  check_all_ = false;
  return report;
}

}  // namespace graphdef
