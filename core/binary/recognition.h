// Telling a binary graph from text, and which message it holds.
#pragma once

#include <optional>
#include <string_view>

#include "core/schema/schema.h"

namespace graphdef {

// Whether the bytes start with control characters, which every binary message has and text lacks.
bool HasControlBytes(std::string_view bytes);

// Whether there are too many of them for a text with a stray one.
bool IsMostlyBinary(std::string_view bytes);

struct BinaryGuess {
  FileKind kind = FileKind::kGraph;
  bool truncated = false;
};

// The wire format names no type, so this picks the kind that explains the most fields.
// Absent if none fits. Only the start of a large file is read.
std::optional<BinaryGuess> GuessBinaryKind(std::string_view bytes);

}  // namespace graphdef
