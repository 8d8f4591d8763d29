// Selects the few names, out of very many, that best match what the user has typed.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace graphdef {

enum class Closeness : uint8_t { kExact, kPrefix, kSegmentPrefix, kSubstring, kScattered };

// Matches names that contain the typed characters in order, ignoring case.
class NameMatcher {
 public:
  explicit NameMatcher(std::string_view typed);

  std::optional<Closeness> Match(std::string_view name) const;

 private:
  std::string typed_;  // in lower case
};

// Ranks are compared member by member, in declaration order. Lower is better.
struct Rank {
  uint8_t tier = 0;
  Closeness closeness = Closeness::kExact;
  uint32_t order = 0;
};

// Keeps the `limit` best-ranked values, in bounded memory. Exact matches are kept in preference to
// all others, regardless of tier. Among equal ranks, the value added first wins.
template <typename T>
class Shortlist {
 public:
  explicit Shortlist(size_t limit) : limit_(limit) {}

  void Add(Rank rank, T value) {
    const uint64_t key = (uint64_t{rank.closeness != Closeness::kExact} << 48) |
                         (uint64_t{rank.tier} << 40) |
                         (uint64_t{static_cast<uint8_t>(rank.closeness)} << 32) | rank.order;
    ++given_;
    if (key >= worst_kept_) return;
    entries_.push_back({key, given_, std::move(value)});
    if (entries_.size() > 4 * limit_) Prune();
  }

  bool overflowed() const { return given_ > limit_; }

  // Returns the kept values, best first.
  std::vector<T> Take() {
    Prune();
    for (Entry& entry : entries_) entry.key &= (uint64_t{1} << 48) - 1;
    std::sort(entries_.begin(), entries_.end());
    std::vector<T> values;
    values.reserve(entries_.size());
    for (Entry& entry : entries_) values.push_back(std::move(entry.value));
    return values;
  }

 private:
  struct Entry {
    uint64_t key;
    size_t serial;
    T value;

    bool operator<(const Entry& other) const {
      return std::tie(key, serial) < std::tie(other.key, other.serial);
    }
  };

  void Prune() {
    if (entries_.size() <= limit_) return;
    std::nth_element(entries_.begin(), entries_.begin() + limit_, entries_.end());
    worst_kept_ = entries_[limit_].key;
    entries_.erase(entries_.begin() + limit_, entries_.end());
  }

  size_t limit_;
  size_t given_ = 0;
  uint64_t worst_kept_ = UINT64_MAX;
  std::vector<Entry> entries_;
};

}  // namespace graphdef
