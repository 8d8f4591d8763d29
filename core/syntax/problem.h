// A fault in the text format itself.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/text/span.h"

namespace graphdef {

enum class ProblemKind : uint8_t {
  kSyntax,
  kUnknownField,
  kInvalidValue,
  kDuplicateField,
  // Protobuf's C++ parser accepts these three.
  kInvalidUtf8,
  kDuplicateKey,
  kDuplicateAttr,
  // A byte order mark or a lone CR: one warning, and the file is read as it stands.
  kEncoding,
};

// Problems that share a cause are reported once per file.
enum class Cause : uint8_t {
  kOwn,
  kForeignComment,
  kCurlyQuote,
  kUnicodeSpace,
  kMergeConflict,
  kEarlyEnd,
};

struct Problem {
  ProblemKind kind = ProblemKind::kSyntax;
  Cause cause = Cause::kOwn;
  Span span;
  std::string message;
  std::optional<Span> related;             // the opening delimiter, or the other of two duplicates
  std::optional<std::string> replacement;  // text for `span` that likely mends it

  bool is_error() const { return kind <= ProblemKind::kDuplicateField; }
};

}  // namespace graphdef
