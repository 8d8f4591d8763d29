// The values of scalars. Each function takes the source text of one whole value.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/syntax/message_info.h"

namespace graphdef {

// Joins neighbouring literals. Stops once it has `limit` bytes, so a huge literal costs little.
std::string DecodeString(std::string_view source, size_t limit = SIZE_MAX);

// For integer, bool and enum fields. A uint64 above the range of int64 wraps.
std::optional<int64_t> DecodeInteger(std::string_view source, const FieldInfo& field);

std::optional<double> DecodeFloat(std::string_view source);

struct Escape {
  size_t length = 0;  // in the source, with the backslash; 0 if protobuf refuses it
  std::string bytes;
};
// `source` starts at a backslash.
Escape DecodeEscape(std::string_view source);

}  // namespace graphdef
