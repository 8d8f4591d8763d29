// Semantic tokens: classifies names as nodes, functions, attrs and so on. An editor's syntax
// grammar cannot do that, because all of them are string literals.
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

// Returns the first `limit` tokens that overlap `span`, in order. An unresolved name gets no token.
std::vector<SemanticToken> SemanticTokens(const Analysis& analysis, Span span,
                                          size_t limit = kMaxSemanticTokens,
                                          const Interrupt& interrupt = {});

}  // namespace graphdef
