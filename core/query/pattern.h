// A structural pattern such as `Relu(BiasAdd(Conv2D, _))`. docs/query.md has the language.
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

// `what()` is the reason, then the pattern, then a line that underlines `span`.
struct PatternError : InputError {
  PatternError(std::string_view pattern, Span where, std::string why);

  Span span;  // in the pattern
  std::string reason;
};

// Immutable, cheap to copy and safe to share between threads.
class Pattern {
 public:
  // Throws PatternError.
  explicit Pattern(std::string_view text);

  const query::Term& root() const { return *root_; }
  // In order of first appearance, each once.
  const std::vector<std::string>& capture_names() const { return capture_names_; }
  const std::vector<std::string>& op_names() const { return op_names_; }

 private:
  std::shared_ptr<const query::Term> root_;
  std::vector<std::string> capture_names_;
  std::vector<std::string> op_names_;
};

}  // namespace graphdef
