#include "core/text/spelling.h"

#include <algorithm>

#include "core/text/quote.h"

namespace graphdef {
namespace {

// Each edit adds 2 to the distance between two names. Names that differ only in case have distance
// 1.
constexpr size_t kEdit = 2;
constexpr size_t kMaxEdits = 3;

bool SameLetter(char a, char b) {
  return a == b || ((a ^ b) == 0x20 && (a | 0x20) >= 'a' && (a | 0x20) <= 'z');
}

// Returns the number of edits (insert, delete, replace, swap) that turn `a` into `b`, ignoring
// case. If more than `budget` edits are needed, returns some number above `budget`.
size_t EditsBetween(std::string_view a, std::string_view b, size_t budget) {
  if (a.size() < b.size()) std::swap(a, b);
  if (a.size() - b.size() > budget) return budget + 1;
  while (!b.empty() && SameLetter(a.back(), b.back())) {
    a.remove_suffix(1);
    b.remove_suffix(1);
  }
  while (!b.empty() && SameLetter(a[0], b[0])) {
    a.remove_prefix(1);
    b.remove_prefix(1);
  }
  if (b.empty()) return a.size();
  if (budget == 0) return 1;
  size_t rest = std::min({EditsBetween(a.substr(1), b.substr(1), budget - 1),
                          EditsBetween(a.substr(1), b, budget - 1),
                          EditsBetween(a, b.substr(1), budget - 1)});
  if (b.size() > 1 && a[0] == b[1] && a[1] == b[0]) {
    rest = std::min(rest, EditsBetween(a.substr(2), b.substr(2), budget - 1));
  }
  return rest + 1;
}

}  // namespace

Speller::Speller(std::string_view written)
    : written_(written), limit_(std::min(written.size() / 3, kMaxEdits) * kEdit + 2) {}

void Speller::Consider(std::string_view candidate) {
  if (limit_ <= 1 || candidate.empty() || candidate == written_) return;
  const size_t edits = EditsBetween(written_, candidate, (limit_ - 1) / kEdit);
  const size_t distance = std::max<size_t>(edits * kEdit, 1);
  if (distance >= limit_) return;
  limit_ = distance;
  best_ = candidate;
}

bool Speller::is_near() const { return !best_.empty() && limit_ <= kEdit; }

std::string DidYouMean(std::string_view suggestion) {
  return suggestion.empty() ? "" : "; did you mean " + Quoted(suggestion) + "?";
}

}  // namespace graphdef
