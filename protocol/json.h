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

// Valid UTF-8 on one line, whatever bytes the strings in `value` hold.
std::string Serialize(const Json& value);

}  // namespace graphdef
