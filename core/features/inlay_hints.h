// Inlay hints: the labels that an editor shows before and after each input.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "core/analysis/analysis.h"

namespace graphdef {

struct InlayHint {
  enum Kind : uint8_t {
    kArgument,  // the argument name before the input, such as `filter:`
    kTensor,    // the dtype and shape after the input, such as `float[3,3,8,8]`
  };

  Offset offset = 0;
  Kind kind = kArgument;
  std::string label;
};

inline constexpr size_t kMaxInlayHints = 50'000;

// Returns the hints for the inputs in `span`, in order, stopping once there are `limit` hints.
std::vector<InlayHint> InlayHints(const Analysis& analysis, Span span,
                                  size_t limit = kMaxInlayHints, const Interrupt& interrupt = {});

}  // namespace graphdef
