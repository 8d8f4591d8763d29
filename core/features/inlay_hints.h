// The labels that an editor shows around each input.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "core/analysis/analysis.h"

namespace graphdef {

struct InlayHint {
  enum Kind : uint8_t {
    kArgument,  // `filter:`, before the input
    kTensor,    // `float[3,3,8,8]`, after it
  };

  Offset offset = 0;
  Kind kind = kArgument;
  std::string label;
};

inline constexpr size_t kMaxInlayHints = 50'000;

// For the inputs in `span`, in order, until there are `limit`.
std::vector<InlayHint> InlayHints(const Analysis& analysis, Span span,
                                  size_t limit = kMaxInlayHints, const Interrupt& interrupt = {});

}  // namespace graphdef
