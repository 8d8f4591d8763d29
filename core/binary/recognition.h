// Detects whether a file is binary or text, and which message type a binary file holds.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "core/schema/schema.h"

namespace graphdef {

// Returns true if the first 4 KiB contain a control character other than whitespace. Binary graphs
// contain such bytes, and text normally does not.
bool HasControlBytes(std::string_view bytes);

// Returns true if the first 4 KiB have too many control characters to be text with a few stray
// ones.
bool IsMostlyBinary(std::string_view bytes);

// This much of a large file's start is enough to tell its kind.
inline constexpr size_t kBytesThatShowKind = 1 << 20;

struct BinaryGuess {
  FileKind kind = FileKind::kGraph;
  bool truncated = false;
};

// Guesses the message type, which the wire format does not record, by picking the schema that
// matches the most fields. Returns nullopt if none fits, or if DescribeForeignBinary knows the
// file. Reads only the start of a large file.
std::optional<BinaryGuess> GuessBinaryKind(std::string_view bytes);

// Returns true if every field fits `kind`, whether or not that is the best guess.
bool MayBeKind(std::string_view bytes, FileKind kind);

// Returns a phrase such as "a TensorFlow Lite model" for a well-known kind of binary file that is
// none of the five root messages, or "".
std::string_view DescribeForeignBinary(std::string_view bytes);

}  // namespace graphdef
