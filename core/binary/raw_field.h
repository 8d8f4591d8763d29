// Splits a binary message into fields without a schema, for messages of an unknown type and for
// those that the built-in schema lacks.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/syntax/wire.h"

namespace graphdef {

struct RawField {
  uint64_t number = 0;
  wire::Type type = wire::Type::kVarint;
  std::string_view payload;  // The value's bytes, without a length. Empty for a varint.
  bool is_cut = false;       // The bytes end before the value does.
};

// Removes a field from the start of `bytes`. Returns nullopt if they do not start with one; `bytes`
// is then empty if it ended inside a tag or a varint.
std::optional<RawField> TakeRawField(std::string_view& bytes);

// Returns the payload of the first length-delimited field `number` in `message`, or "" if there is
// none.
std::string_view RawPayload(std::string_view message, uint64_t number);

}  // namespace graphdef
