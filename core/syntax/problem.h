// An error or warning from parsing protobuf text format.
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
  // The next three kinds are not errors, because protobuf's C++ parser accepts such text.
  kInvalidUtf8,
  kDuplicateKey,
  kDuplicateAttr,
  // A byte order mark or a CR without LF. It gets one warning, and parsing continues normally.
  kEncoding,
};

// Problems with the same cause are reported once per file. kOwn means that the cause is not shared.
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
  std::optional<Span> related;             // The opening delimiter, or the other of two duplicates.
  std::optional<std::string> replacement;  // A suggested fix: new text for `span`.

  bool is_error() const { return kind <= ProblemKind::kDuplicateField; }
};

}  // namespace graphdef
