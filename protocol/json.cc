#include "protocol/json.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "protocol/error.h"

namespace graphdef {

const Json& Member(const Json& object, std::string_view path) {
  static const Json kNull;
  const size_t dot = path.find('.');
  const auto found = object.find(path.substr(0, dot));
  if (found == object.end()) return kNull;
  return dot == std::string_view::npos ? *found : Member(*found, path.substr(dot + 1));
}

const std::string& StringMember(const Json& object, std::string_view path) {
  const Json& value = Member(object, path);
  if (!value.is_string()) {
    throw RpcError(ErrorCode::kInvalidParams, fmt::format("`{}` must be a string", path));
  }
  return value.get_ref<const std::string&>();
}

int64_t IntMember(const Json& object, std::string_view path) {
  const Json& value = Member(object, path);
  if (!value.is_number_integer()) {
    throw RpcError(ErrorCode::kInvalidParams, fmt::format("`{}` must be an integer", path));
  }
  if (value.is_number_unsigned() && value.get<uint64_t>() > INT64_MAX) return INT64_MAX;
  return value.get<int64_t>();
}

std::string Serialize(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace graphdef
