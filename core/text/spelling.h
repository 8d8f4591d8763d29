// Finding the name that a misspelt one was meant to be.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace graphdef {

// Keeps the closest of the candidates that it is shown, if any is close enough to be a slip.
// The first of equally close candidates wins. Views must outlive this object.
class Speller {
 public:
  explicit Speller(std::string_view written);

  void Consider(std::string_view candidate);

  std::string_view best() const { return best_; }  // empty if there is none

  // Whether the best is one slip away, and so not worth a longer search.
  bool is_near() const;

 private:
  std::string_view written_;
  std::string_view best_;
  size_t limit_;  // a candidate must be nearer than this
};

// `; did you mean "x"?`, or nothing for an empty suggestion.
std::string DidYouMean(std::string_view suggestion);

}  // namespace graphdef
