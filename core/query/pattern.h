// A structural pattern such as `Relu(BiasAdd(Conv2D, _))`. docs/query.md describes the syntax.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/support/input_error.h"
#include "core/text/span.h"

namespace graphdef {

namespace query {
struct Term;
}

// A syntax error in a pattern. `what()` has three lines: the reason, the pattern, and an underline
// of `span`.
struct PatternError : InputError {
  PatternError(std::string_view pattern, Span where, std::string why);

  Span span;  // byte offsets into the pattern
  std::string reason;
};

// A parsed pattern. It is immutable, cheap to copy and safe to share between threads.
class Pattern {
 public:
  // Throws PatternError if `text` is not a valid pattern.
  explicit Pattern(std::string_view text);

  const query::Term& root() const { return *root_; }
  // Both lists are in order of first appearance in the pattern, without duplicates.
  const std::vector<std::string>& capture_names() const { return capture_names_; }
  const std::vector<std::string>& op_names() const { return op_names_; }

 private:
  std::shared_ptr<const query::Term> root_;
  std::vector<std::string> capture_names_;
  std::vector<std::string> op_names_;
};

}  // namespace graphdef
