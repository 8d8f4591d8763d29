// Reading JSON that a client sent. Include <nlohmann/json.hpp> to build values.
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace graphdef {

using Json = nlohmann::json;

// The value at a dotted path such as "textDocument.uri", or null if any step is missing.
const Json& Member(const Json& object, std::string_view path);

// These throw RpcError (invalid params) if the member is missing or of another type.
const std::string& StringMember(const Json& object, std::string_view path);
int64_t IntMember(const Json& object, std::string_view path);

// Returns `value` as one line of JSON. Invalid UTF-8 in its strings is replaced by U+FFFD.
std::string Serialize(const Json& value);

}  // namespace graphdef
