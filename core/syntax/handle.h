// Handles: words that stand, in the text of a binary file, for bytes that stay in that file.
//
//   tensor_content: folded_4194304_bytes_at_1062_5d1c09e7a3b2f648
//   float_val: folded_1000_values_4000_bytes_at_88_0be2917c44d0a35f
//   unknown_fields: folded_2_bytes_at_31_c7a0d2e4196b83f5
//
// A handle is a bare word and not a string, so no real value looks like one and protobuf refuses a
// text that still has one. Its last part is a hash of the rest, of the field's name and of the
// file's identity, so a handle that was edited or belongs to another file is never followed.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "core/support/byte_source.h"
#include "core/syntax/message_info.h"

namespace graphdef {

inline constexpr std::string_view kHandlePrefix = "folded_";

// The name under which a message's text holds a handle for fields that the schema lacks. That
// handle covers the fields' tags too, and is bound to the message's full name.
inline constexpr std::string_view kUnknownFieldsName = "unknown_fields";

// Every function that reads the bytes throws InputError if the file has changed.
struct Handle {
  const ByteSource* source = nullptr;
  uint32_t offset = 0;
  uint32_t size = 0;
  // How many packed numbers the bytes hold, or 0 if they are a string or unknown fields. A handle
  // for exactly one number is a NaN with a payload, which the text format cannot spell.
  uint32_t count = 0;

  std::string Bytes(size_t limit = SIZE_MAX) const;
  void CopyTo(const ByteSink& sink) const { source->CopyTo(offset, size, sink); }
  uint64_t Hash() const;  // XXH3 of all the bytes

  // Calls `visit` with the bits (see wire.h) of each of the first `limit` numbers. Returns false if
  // the bytes are not packed values of `field`.
  bool ForEachNumber(const FieldInfo& field, size_t limit,
                     const std::function<void(uint64_t)>& visit) const;
};

// Returns the word for `handle` as a value of the field called `field_name`.
std::string HandleText(const Handle& handle, std::string_view field_name);

// The inverse of HandleText. Returns nullopt unless `word` is exactly what HandleText gave for this
// source and field.
std::optional<Handle> ParseHandle(std::string_view word, std::string_view field_name,
                                  const ByteSource* source);

// Explains why ParseHandle refused `word`, and what to do about it.
std::string WhyInvalidHandle(std::string_view word, const ByteSource* source);

}  // namespace graphdef
