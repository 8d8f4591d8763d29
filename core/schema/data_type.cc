#include "core/schema/data_type.h"

#include "core/schema/schema.h"

namespace graphdef {
namespace {

const EnumInfo& DataTypes() {
  static const EnumInfo& types = *FindMessage("TensorProto")->Find("dtype")->enumeration;
  return types;
}

bool IsFloat8(DataType type) { return type > DataType::kUint64 && type < DataType::kInt4; }

}  // namespace

bool IsValueType(DataType type) {
  return type != DataType::kUnknown && !IsRef(type) &&
         DataTypes().Find(static_cast<int32_t>(type)) != nullptr;
}

std::string DataTypeName(DataType type) {
  const EnumInfo::Value* value = DataTypes().Find(static_cast<int32_t>(type));
  return value != nullptr ? value->name : std::to_string(static_cast<int32_t>(type));
}

std::string ShortDataTypeName(DataType type) {
  std::string name = DataTypeName(type);
  if (name.starts_with("DT_")) name.erase(0, 3);
  for (char& c : name) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return name;
}

std::optional<DataType> DataTypeFromName(std::string_view name) {
  const EnumInfo::Value* value = DataTypes().Find(name);
  if (value == nullptr) return std::nullopt;
  return static_cast<DataType>(value->number);
}

int ElementSize(DataType type) {
  using enum DataType;
  switch (type) {
    case kUint8:
    case kInt8:
    case kBool:
    case kQint8:
    case kQuint8:
    case kInt4:
    case kUint4:
      return 1;
    case kInt16:
    case kUint16:
    case kQint16:
    case kQuint16:
    case kBfloat16:
    case kHalf:
      return 2;
    case kFloat:
    case kInt32:
    case kUint32:
    case kQint32:
      return 4;
    case kDouble:
    case kInt64:
    case kUint64:
    case kComplex64:
      return 8;
    case kComplex128:
      return 16;
    default:
      return IsFloat8(type) ? 1 : 0;
  }
}

std::string_view ValueFieldOf(DataType type) {
  using enum DataType;
  switch (type) {
    case kFloat:
      return "float_val";
    case kDouble:
      return "double_val";
    case kString:
      return "string_val";
    case kComplex64:
      return "scomplex_val";
    case kComplex128:
      return "dcomplex_val";
    case kInt64:
      return "int64_val";
    case kBool:
      return "bool_val";
    case kBfloat16:
    case kHalf:
      return "half_val";
    case kResource:
      return "resource_handle_val";
    case kVariant:
      return "variant_val";
    case kUint32:
      return "uint32_val";
    case kUint64:
      return "uint64_val";
    default:
      return IsFloat8(type) ? "float8_val" : "int_val";
  }
}

}  // namespace graphdef
