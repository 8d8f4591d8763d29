#include "core/features/support/field_type.h"

#include <array>

namespace graphdef {

std::string FieldTypeName(const FieldInfo& field) {
  // The names are in the order of the FieldType enum.
  static constexpr std::array kNames = {"message", "string", "bytes",  "int32", "int64", "uint32",
                                        "uint64",  "float",  "double", "bool",  "enum"};
  if (field.is_map) {
    return "map<" + FieldTypeName(field.message->fields[0]) + ", " +
           FieldTypeName(field.message->fields[1]) + ">";
  }
  std::string name = kNames[static_cast<size_t>(field.type)];
  if (field.message != nullptr) name = field.message->name;
  if (field.enumeration != nullptr) name = field.enumeration->name;
  return field.repeated ? "repeated " + name : name;
}

}  // namespace graphdef
