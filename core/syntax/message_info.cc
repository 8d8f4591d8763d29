#include "core/syntax/message_info.h"

namespace graphdef {

const EnumInfo::Value* EnumInfo::Find(std::string_view value_name) const {
  for (const Value& value : values) {
    if (SameName(value.name, value_name)) return &value;
  }
  return nullptr;
}

const EnumInfo::Value* EnumInfo::Find(int32_t number) const {
  for (const Value& value : values) {
    if (value.number == number) return &value;
  }
  return nullptr;
}

}  // namespace graphdef
