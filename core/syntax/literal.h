// Decodes string and number literals. Each function takes the source text of one complete value.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/syntax/message_info.h"

namespace graphdef {

// Decodes and concatenates adjacent string literals. Stops after `limit` decoded bytes, so that
// reading the start of a huge literal is cheap.
std::string DecodeString(std::string_view source, size_t limit = SIZE_MAX);

// Decodes the value of an integer, bool or enum field. A uint64 above INT64_MAX wraps around.
std::optional<int64_t> DecodeInteger(std::string_view source, const FieldInfo& field);

std::optional<double> DecodeFloat(std::string_view source);

struct Escape {
  size_t length = 0;  // Source bytes, including the backslash. 0 if protobuf rejects the escape.
  std::string bytes;
};
// Decodes the escape sequence at the start of `source`, which must begin with a backslash.
Escape DecodeEscape(std::string_view source);

}  // namespace graphdef
