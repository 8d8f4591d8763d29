#include "protocol/capabilities.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace graphdef {

ClientCapabilities::ClientCapabilities(const Json& capabilities)
    : capabilities_(std::make_shared<const Json>(capabilities)) {}

const Json& ClientCapabilities::At(std::string_view path) const {
  return Member(*capabilities_, path);
}

bool ClientCapabilities::Has(std::string_view path) const {
  const Json& value = At(path);
  return value.is_object() || value == true;
}

bool ClientCapabilities::Lists(std::string_view path, std::string_view item) const {
  const Json& list = At(path);
  return list.is_array() && std::find(list.begin(), list.end(), Json(item)) != list.end();
}

}  // namespace graphdef
