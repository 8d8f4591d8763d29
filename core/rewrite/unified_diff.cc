#include "core/rewrite/unified_diff.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "core/rewrite/edit_set.h"

namespace graphdef {
namespace {

constexpr size_t kContext = 3;

// The old lines [begin, end) are replaced by `lines`.
struct Change {
  size_t begin = 0;
  size_t end = 0;
  std::vector<std::string> lines;
};

std::vector<std::string_view> SplitLines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const size_t size = std::min(text.find('\n'), text.size() - 1) + 1;
    lines.push_back(text.substr(0, size));
    text.remove_prefix(size);
  }
  return lines;
}

std::vector<Change> ChangedLines(std::string_view text, const std::vector<std::string_view>& lines,
                                 std::span<const TextEdit> edits) {
  const auto line_of = [&](Offset offset) -> size_t {
    const auto next = std::ranges::upper_bound(lines, text.data() + offset, {},
                                               [](std::string_view line) { return line.data(); });
    return next == lines.begin() ? 0 : next - lines.begin() - 1;
  };
  const auto start_of = [&](size_t line) {
    return static_cast<Offset>(line < lines.size() ? lines[line].data() - text.data()
                                                   : text.size());
  };

  std::vector<Change> changes;
  for (size_t first = 0, next = 0; first < edits.size(); first = next) {
    size_t begin = line_of(edits[first].span.begin);
    size_t end = begin;
    do {
      end = std::min(line_of(edits[next++].span.end) + 1, lines.size());
    } while (next < edits.size() && line_of(edits[next].span.begin) < end);

    const std::string edited =
        EditedExcerpt(text, {start_of(begin), start_of(end)}, edits.subspan(first, next - first));
    const std::vector<std::string_view> split = SplitLines(edited);
    std::span<const std::string_view> added = split;
    for (; begin < end && !added.empty() && added.back() == lines[end - 1]; --end) {
      added = added.first(added.size() - 1);
    }
    for (; begin < end && !added.empty() && added.front() == lines[begin]; ++begin) {
      added = added.subspan(1);
    }
    if (begin < end || !added.empty()) {
      changes.push_back({begin, end, {added.begin(), added.end()}});
    }
  }
  return changes;
}

void AddLine(char sign, std::string_view line, std::string& out) {
  (out += sign) += line;
  if (!line.ends_with('\n')) out += "\n\\ No newline at end of file\n";
}

// Formats a line range for a hunk header. An empty range uses the number of the preceding line.
std::string Range(size_t begin, size_t count) {
  return fmt::format("{},{}", count == 0 ? begin : begin + 1, count);
}

}  // namespace

std::string UnifiedDiff(std::string_view text, std::span<const TextEdit> edits,
                        std::string_view name) {
  const std::vector<std::string_view> lines = SplitLines(text);
  const std::vector<Change> changes = ChangedLines(text, lines, edits);
  if (changes.empty()) return "";

  std::string out = fmt::format("--- {0}\n+++ {0}\n", name);
  size_t added = 0;
  size_t removed = 0;
  for (size_t next = 0; next < changes.size();) {
    const size_t begin = changes[next].begin - std::min(changes[next].begin, kContext);
    const size_t new_begin = begin + added - removed;
    std::string hunk;
    size_t at = begin;
    do {
      const Change& change = changes[next++];
      for (; at < change.begin; ++at) AddLine(' ', lines[at], hunk);
      for (; at < change.end; ++at, ++removed) AddLine('-', lines[at], hunk);
      for (const std::string& line : change.lines) AddLine('+', line, hunk);
      added += change.lines.size();
    } while (next < changes.size() && changes[next].begin <= at + 2 * kContext);
    const size_t end = std::min(at + kContext, lines.size());
    for (; at < end; ++at) AddLine(' ', lines[at], hunk);
    out += fmt::format("@@ -{} +{} @@\n{}", Range(begin, end - begin),
                       Range(new_begin, end + added - removed - new_begin), hunk);
  }
  return out;
}

}  // namespace graphdef
