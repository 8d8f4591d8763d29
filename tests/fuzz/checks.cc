#include "tests/fuzz/checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>
#include <vector>

namespace graphdef::fuzz {

void Require(bool holds, std::string_view invariant, std::string_view detail) {
  if (holds) return;
  fmt::print("BROKEN: {}\n{}\n", invariant, detail);
  std::fflush(stdout);
  std::abort();
}

void RequireWithin(Span span, std::string_view text) {
  Require(span.begin <= span.end && span.end <= text.size(), "a span lies in the text");
}

std::string Applied(std::span<const TextEdit> edits, std::string_view text) {
  std::vector<std::pair<Offset, Offset>> spans;
  for (const TextEdit& edit : edits) {
    RequireWithin(edit.span, text);
    spans.emplace_back(edit.span.begin, edit.span.end);
  }
  std::sort(spans.begin(), spans.end());
  for (size_t i = 1; i < spans.size(); ++i) {
    Require(spans[i - 1].second <= spans[i].first, "edits do not overlap");
  }
  return ApplyEdits(text, {edits.begin(), edits.end()});
}

}  // namespace graphdef::fuzz
