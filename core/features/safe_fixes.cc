#include "core/features/safe_fixes.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

namespace graphdef {
namespace {

constexpr int kMaxRounds = 32;

// Collects fixes to apply together. A fix is rejected if its edits touch those of an accepted fix,
// so every accepted fix applies to the text that it was computed for.
class FixBatch {
 public:
  bool Take(const Fix& fix) {
    if (!fix.safe || fix.edits.empty() ||
        std::any_of(fix.edits.begin(), fix.edits.end(),
                    [&](const TextEdit& edit) { return Collides(edit.span); })) {
      return false;
    }
    for (const TextEdit& edit : fix.edits) {
      Offset& end = taken_[edit.span.begin];
      end = std::max(end, edit.span.end);
      edits.push_back(edit);
    }
    return true;
  }

  std::vector<TextEdit> edits;

 private:
  bool Collides(Span span) const {
    const auto next = taken_.upper_bound(span.end);
    return next != taken_.begin() && std::prev(next)->second >= span.begin;
  }

  std::map<Offset, Offset> taken_;  // begin and end offsets of the accepted edits
};

// Returns the rules that offer a safe fix. `syntax` comes first, because the other rules' fixes
// need to know what is a comment.
std::vector<std::string> RulesWithSafeFixes(const Report& report) {
  std::vector<std::string> codes;
  for (const Finding& finding : report.findings) {
    if (std::ranges::any_of(finding.fixes, &Fix::safe) &&
        std::ranges::find(codes, finding.code) == codes.end()) {
      codes.emplace(finding.code == "syntax" ? codes.begin() : codes.end(), finding.code);
    }
  }
  return codes;
}

// Counts findings by their text, because fixes change their positions.
using FindingCounts = std::unordered_map<std::string, size_t>;

std::string TextOfFinding(const Finding& finding) {
  return fmt::format("{} [{}]", finding.message, finding.code);
}

std::optional<std::string> FirstNewFinding(FindingCounts before, const Report& after) {
  for (const Finding& finding : after.findings) {
    std::string text = TextOfFinding(finding);
    if (before[text]-- == 0) return text;
  }
  return std::nullopt;
}

class Fixer {
 public:
  explicit Fixer(Options options) : options_(std::move(options)) { options_.fixes = true; }

  FixedText Run(std::string text) && {
    Load(std::move(text));
    int rounds = 0;
    while (rounds < kMaxRounds && RunRound()) ++rounds;
    result_.reached_limit = RulesWithSafeFixes(result_.report).size() > result_.undone.size();
    return std::move(result_);
  }

 private:
  void Load(std::string text) {
    result_.analysis.reset();  // frees the old analysis first
    result_.analysis = std::make_unique<Analysis>(std::move(text), options_);
    result_.analysis->RunPendingPasses();
    result_.report = result_.analysis->Diagnose();
  }

  // Returns whether the text changed. A round depends on nothing but the text, so after one that
  // changes nothing, a second run changes nothing either.
  bool RunRound() {
    const size_t before = result_.fixes;
    result_.undone.clear();
    for (const std::string& code : RulesWithSafeFixes(result_.report)) ApplyFixesOf(code);
    return result_.fixes > before;
  }

  void ApplyFixesOf(const std::string& code) {
    FixBatch batch;
    size_t fixes = 0;
    FindingCounts before;
    for (const Finding& finding : result_.report.findings) {
      ++before[TextOfFinding(finding)];
      if (finding.code != code) continue;
      fixes += std::ranges::any_of(finding.fixes, [&](const Fix& fix) { return batch.Take(fix); });
    }
    if (fixes == 0) return;
    std::string text = result_.analysis->document().Text();
    Load(ApplyEdits(text, std::move(batch.edits)));
    if (const std::optional<std::string> added =
            FirstNewFinding(std::move(before), result_.report)) {
      result_.undone.push_back(fmt::format(
          "the fixes for {} were not applied, because they would add a finding: {}", code, *added));
      return Load(std::move(text));
    }
    result_.fixes += fixes;
  }

  Options options_;
  FixedText result_;
};

}  // namespace

FixedText ApplySafeFixes(std::string text, Options options) {
  return Fixer(std::move(options)).Run(std::move(text));
}

}  // namespace graphdef
