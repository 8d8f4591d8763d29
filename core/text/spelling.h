// Finds "did you mean" suggestions for misspelled names.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace graphdef {

// Finds the candidate closest to a misspelled name, among those close enough for a typo. On a tie,
// the first candidate wins. The strings passed in must outlive this object.
class Speller {
 public:
  explicit Speller(std::string_view written);

  void Consider(std::string_view candidate);

  std::string_view best() const { return best_; }  // Empty if no candidate is close enough.

  // Returns whether the best candidate is at most one edit away, so the caller can stop searching.
  bool is_near() const;

 private:
  std::string_view written_;
  std::string_view best_;
  size_t limit_;  // A new candidate's distance must be less than this.
};

// Returns `; did you mean "x"?`, or an empty string if `suggestion` is empty.
std::string DidYouMean(std::string_view suggestion);

}  // namespace graphdef
