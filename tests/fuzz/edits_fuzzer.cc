// Fuzzes incremental analysis. The edits marked in the input are applied and then undone, and the
// edited document must match one that is freshly opened with the same text.
#include <vector>

#include "tests/fuzz/checks.h"
#include "tests/fuzz/target.h"
#include "tests/support/oracles.h"

namespace graphdef::fuzz {
namespace {

constexpr size_t kMostEdits = 4;

// Splits the input into repeating triples (unchanged text, an edit's old text, its new text),
// followed by the final unchanged text.
std::vector<std::string> SplitAtMarks(const std::string& input) {
  std::vector<std::string> parts(1);
  for (const char c : input) {
    if (c == kEditMark && parts.size() <= 3 * kMostEdits) {
      parts.emplace_back();
    } else {
      parts.back() += c;
    }
  }
  while (parts.size() % 3 != 1) parts.emplace_back();
  return parts;
}

std::string Join(const std::vector<std::string>& parts, size_t count) {
  std::string text;
  for (size_t i = 0; i < count; ++i) {
    if (i % 3 != 2) text += parts[i];
  }
  return text;
}

}  // namespace

const Grammar kGrammar = Grammar::kGraphWithEdits;

void Try(const std::string& input) {
  std::vector<std::string> parts = SplitAtMarks(input);
  const Options options{.editor_hints = true};
  Analysis analysis(Join(parts, parts.size()), options);
  const std::string original = testing::Snapshot(analysis);

  const auto swap_edit = [&](size_t at) {
    const auto begin = static_cast<Offset>(Join(parts, at).size());
    analysis.Edit({begin, static_cast<Offset>(begin + parts[at].size())}, parts[at + 1]);
    std::swap(parts[at], parts[at + 1]);
  };
  const auto require_snapshot = [&](const std::string& fresh) {
    const std::string text = Join(parts, parts.size());
    Require(analysis.document().Text() == text, "the document has the edited text");
    const std::string edited = testing::Snapshot(analysis);
    Require(edited == fresh, "an edited document matches a fresh one",
            text + "\n--- edited\n" + edited + "\n--- fresh\n" + fresh);
  };

  for (size_t at = 1; at < parts.size(); at += 3) {
    swap_edit(at);
    Analysis fresh(Join(parts, parts.size()), options);
    require_snapshot(testing::Snapshot(fresh));
  }
  // Undo the edits in a burst, and ask for diagnostics while passes are pending, as the server
  // does.
  for (size_t at = 1; at < parts.size(); at += 3) {
    swap_edit(at);
    analysis.Diagnose(2);
  }
  require_snapshot(original);
}

}  // namespace graphdef::fuzz
