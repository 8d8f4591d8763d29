#include "core/features/support/shortlist.h"

namespace graphdef {
namespace {

char Lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

bool HasAt(std::string_view name, size_t at, std::string_view lower) {
  for (size_t i = 0; i < lower.size(); ++i) {
    if (Lower(name[at + i]) != lower[i]) return false;
  }
  return true;
}

}  // namespace

NameMatcher::NameMatcher(std::string_view typed) : typed_(typed) {
  for (char& c : typed_) c = Lower(c);
}

std::optional<Closeness> NameMatcher::Match(std::string_view name) const {
  if (typed_.empty()) return Closeness::kPrefix;
  if (name.size() < typed_.size()) return std::nullopt;
  if (HasAt(name, 0, typed_)) {
    return name.size() == typed_.size() ? Closeness::kExact : Closeness::kPrefix;
  }
  size_t matched = 0;
  for (size_t at = 0; at < name.size() && matched < typed_.size(); ++at) {
    matched += Lower(name[at]) == typed_[matched];
  }
  if (matched < typed_.size()) return std::nullopt;

  Closeness closeness = Closeness::kScattered;
  for (size_t at = 1; at + typed_.size() <= name.size(); ++at) {
    if (!HasAt(name, at, typed_)) continue;
    if (name[at - 1] == '/' || name[at - 1] == '_') return Closeness::kSegmentPrefix;
    closeness = Closeness::kSubstring;
  }
  return closeness;
}

}  // namespace graphdef
