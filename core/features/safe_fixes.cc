#include "core/features/safe_fixes.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

namespace graphdef {
namespace {

constexpr int kMaxRounds = 32;

// Collects the edits of one round of fixes. A fix is rejected if its edits touch those of an
// accepted fix, so every accepted fix applies to the text that it was computed for.
class Round {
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

FixedText Check(std::string text, const Options& options, size_t fixes) {
  FixedText checked{.analysis = std::make_unique<Analysis>(std::move(text), options),
                    .fixes = fixes};
  checked.analysis->RunPendingPasses();
  checked.report = checked.analysis->Diagnose();
  return checked;
}

}  // namespace

FixedText ApplySafeFixes(std::string text, Options options) {
  options.fixes = true;
  FixedText current = Check(std::move(text), options, 0);
  for (int i = 0; i < kMaxRounds; ++i) {
    Round round;
    size_t fixes = current.fixes;
    for (const Finding& finding : current.report.findings) {
      fixes += std::any_of(finding.fixes.begin(), finding.fixes.end(),
                           [&](const Fix& fix) { return round.Take(fix); });
    }
    if (round.edits.empty()) break;
    std::string next = ApplyEdits(current.analysis->document().Text(), std::move(round.edits));
    current = {};  // frees the old analysis first
    current = Check(std::move(next), options, fixes);
  }
  return current;
}

}  // namespace graphdef
