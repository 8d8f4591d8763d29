// The meaning of the names in a text, which a grammar cannot tell: they all look like strings.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/analysis/analysis.h"

namespace graphdef {

enum class TokenType : uint8_t { kNode, kArgument, kFunction, kAttr, kDevice, kType, kEnumValue };

struct SemanticToken {
  Span span;  // within one line
  TokenType kind = TokenType::kNode;
  bool is_definition = false;
  bool is_constant = false;
  bool is_registered_op = false;
  bool is_deprecated = false;
};

inline constexpr size_t kMaxSemanticTokens = 250'000;

// The first `limit` that reach into `span`, in order. A name that resolves to nothing gets none.
std::vector<SemanticToken> SemanticTokens(const Analysis& analysis, Span span,
                                          size_t limit = kMaxSemanticTokens,
                                          const Interrupt& interrupt = {});

}  // namespace graphdef
