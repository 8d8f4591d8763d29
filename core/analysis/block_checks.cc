#include "core/analysis/block_checks.h"

#include <algorithm>
#include <span>
#include <unordered_set>
#include <utility>

#include "core/support/large_pages.h"

namespace graphdef {
namespace {

// Grows the list in few steps and on large pages. With a finding on every node, page faults would
// otherwise take a third of the time.
void Append(Finding&& finding, std::vector<Finding>& findings) {
  if (findings.size() == findings.capacity()) {
    findings.reserve(std::max<size_t>(8 * findings.size(), 64));
    AskForLargePages(findings.data(), findings.capacity() * sizeof(Finding));
  }
  findings.push_back(std::move(finding));
}

}  // namespace

void BlockChecks::Apply(const Splice& splice, const ModelChanges& changes) {
  if (check_all_) return;
  if (changes.structure) RecountAll();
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

void BlockChecks::Recount(Span span, const Document& document) {
  auto candidate = std::ranges::partition_point(candidates_, [&](const Candidate& one) {
    return document.SpanOf(*one.block).end < span.begin;
  });
  for (; candidate != candidates_.end() && document.SpanOf(*candidate->block).begin <= span.end;
       ++candidate) {
    candidate->is_counted = false;
  }
}

Report BlockChecks::Run(const RuleRunner& runner, RuleContext& context, ProblemReporter& problems,
                        const std::function<bool(Finding&)>& admit, size_t cap,
                        ChecksAhead* ahead) {
  const Document& document = context.document();
  const auto survey = [&](const Block& block) {
    if (block.has_problems) problems.Survey(block, document);
  };
  if (check_all_) {
    for (const Block* block : document.blocks()) survey(*block);
  }
  for (const Candidate& candidate : candidates_) survey(*candidate.block);
  if (had_follow_on_errors_ || problems.has_follow_on_errors()) RecountAll();
  had_follow_on_errors_ = problems.has_follow_on_errors();

  Report report;
  size_t errors = 0;
  size_t others = 0;
  std::vector<Candidate> with_findings;
  const auto add = [&](const Block& block, std::span<Finding> findings) {
    if (findings.empty() && !block.has_problems) return;
    Candidate& candidate =
        with_findings.emplace_back(Candidate{.block = &block, .is_counted = true});
    for (Finding& finding : findings) {
      if (!admit(finding)) continue;
      const bool is_error = finding.severity == Severity::kError;
      ++(is_error ? candidate.errors : candidate.others);
      if (++(is_error ? errors : others) <= cap) {
        Append(std::move(finding), report.findings);
      } else {
        ++report.omitted;
      }
    }
  };
  const auto check = [&](const Block& block) {
    if (block.has_problems) problems.Report(block, context);
    if (const Node* node = context.model().NodeOf(block)) {
      runner.CheckNode(*node, context);
      ++nodes_checked_;
    }
    add(block, context.findings);
    context.findings.clear();
  };
  for (size_t group = 0; ahead != nullptr && group < ahead->group_count(); ++group) {
    const std::span<const Block* const> blocks = ahead->BlocksOf(group);
    if (ChecksAhead::Result* result = ahead->Take(group, context.suggester())) {
      std::vector<Finding> findings = std::move(result->findings);
      for (size_t i = 0, first = 0; i < result->counts.size(); first += result->counts[i++])
        add(*blocks[i], std::span(findings).subspan(first, result->counts[i]));
    } else {
      for (const Block* block : blocks) check(*block);
    }
  }
  for (const Candidate& candidate : candidates_) {
    const bool may_report =
        candidate.errors + candidate.others > 0 || candidate.block->has_problems;
    const bool is_wanted = may_report && errors < cap && (candidate.errors > 0 || others < cap);
    if (is_wanted || !candidate.is_counted) {
      check(*candidate.block);
    } else {
      report.omitted += candidate.errors + candidate.others;
      with_findings.push_back(candidate);
    }
  }
  candidates_ = std::move(with_findings);
  check_all_ = false;
  return report;
}

}  // namespace graphdef
