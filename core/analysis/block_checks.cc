#include "core/analysis/block_checks.h"

#include <algorithm>
#include <unordered_set>

namespace graphdef {

void BlockChecks::Apply(const Splice& splice, const ModelChanges& changes) {
  if (suspects_all_) return;
  std::unordered_set<const Block*> stale(splice.removed.begin(), splice.removed.end());
  std::vector<const Block*> fresh = splice.added;
  for (const Node* node : changes.nodes) fresh.push_back(node->block);
  const auto is_earlier = [](const Block* a, const Block* b) { return a->index < b->index; };
  std::sort(fresh.begin(), fresh.end(), is_earlier);
  fresh.erase(std::unique(fresh.begin(), fresh.end()), fresh.end());
  std::erase_if(suspects_, [&](const Suspect& suspect) {
    return stale.contains(suspect.block) ||
           std::binary_search(fresh.begin(), fresh.end(), suspect.block, is_earlier);
  });
  const size_t kept = suspects_.size();
  for (const Block* block : fresh) suspects_.push_back({block});
  std::inplace_merge(
      suspects_.begin(), suspects_.begin() + kept, suspects_.end(),
      [&](const Suspect& a, const Suspect& b) { return is_earlier(a.block, b.block); });
}

void BlockChecks::RecountAll() {
  for (Suspect& suspect : suspects_) suspect.is_counted = false;
}

Report BlockChecks::Run(const RuleRunner& runner, RuleContext& context, ProblemReporter& problems,
                        const std::function<bool(Finding&)>& admit, size_t cap) {
  const auto for_each_suspect = [&](const auto& visit) {
    if (suspects_all_) {
      for (const Block* block : context.document().blocks()) visit(Suspect{block});
    } else {
      for (const Suspect& suspect : suspects_) visit(suspect);
    }
  };
  for_each_suspect([&](const Suspect& suspect) {
    if (suspect.block->has_problems) problems.Survey(*suspect.block, context.document());
  });
  if (had_echoes_ || problems.has_echoes()) RecountAll();
  had_echoes_ = problems.has_echoes();

  Report report;
  size_t errors = 0;
  size_t others = 0;
  std::vector<Suspect> guilty;
  const auto visit = [&](Suspect suspect) {
    const bool is_wanted = errors < cap && (suspect.errors > 0 || others < cap);
    if (suspect.is_counted && !is_wanted) {
      report.omitted += suspect.errors + suspect.others;
      guilty.push_back(suspect);
      return;
    }
    const Block& block = *suspect.block;
    if (block.has_problems) problems.Report(block, context);
    if (const Node* node = context.model().NodeOf(block)) {
      runner.CheckNode(*node, context);
      ++nodes_checked_;
    }
    if (context.findings.empty() && !block.has_problems) return;
    suspect = {.block = &block, .is_counted = true};
    for (Finding& finding : context.findings) {
      if (!admit(finding)) continue;
      const bool is_error = finding.severity == Severity::kError;
      ++(is_error ? suspect.errors : suspect.others);
      if (++(is_error ? errors : others) <= cap) {
        report.findings.push_back(std::move(finding));
      } else {
        ++report.omitted;
      }
    }
    context.findings.clear();
    guilty.push_back(suspect);
  };
  for_each_suspect(visit);
  suspects_ = std::move(guilty);
  suspects_all_ = false;
  return report;
}

}  // namespace graphdef
