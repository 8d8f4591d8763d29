// What the parser needs to know about protobuf types. core/schema fills these tables.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/text/same_name.h"

namespace graphdef {

struct MessageInfo;

enum class FieldType : uint8_t {
  kMessage,
  kString,
  kBytes,
  kInt32,
  kInt64,
  kUint32,
  kUint64,
  kFloat,
  kDouble,
  kBool,
  kEnum,
};

struct EnumInfo {
  struct Value {
    std::string name;
    int32_t number = 0;
  };

  std::string name;
  std::vector<Value> values;

  const Value* Find(std::string_view value_name) const;
  const Value* Find(int32_t number) const;
};

struct FieldInfo {
  std::string name;
  int32_t number = 0;
  FieldType type = FieldType::kMessage;
  bool repeated = false;
  bool is_map = false;
  int8_t oneof = -1;  // Index into MessageInfo::oneofs, or -1 outside a oneof.
  uint8_t index = 0;  // This field's index in MessageInfo::fields.
  // Whether a value at its default differs from no value, as in a oneof or a proto2 message.
  bool has_presence = false;
  bool must_be_utf8 = false;  // The binary format requires this of a proto3 `string`.
  // These two say how the binary format encodes an integer, if not as a plain varint.
  bool is_fixed64 = false;
  bool is_zigzag = false;
  const MessageInfo* message = nullptr;
  const EnumInfo* enumeration = nullptr;

  bool is_string() const { return type == FieldType::kString || type == FieldType::kBytes; }
  bool is_real() const { return type == FieldType::kFloat || type == FieldType::kDouble; }
};

// The message types that the document layer or the parser treats specially.
enum class MessageRole : uint8_t {
  kPlain,
  kNode,
  kTensor,
  kAny,
  // The remaining roles are containers: each field directly inside one is parsed as its own block.
  kSavedModel,
  kMetaGraph,
  kGraph,
  kLibrary,
  kFunction,
  kObjectGraph,
  kDebugInfo,
};

struct MessageInfo {
  std::string name;       // For example, "NodeDef".
  std::string full_name;  // For example, "tensorflow.NodeDef".
  MessageRole role = MessageRole::kPlain;
  std::vector<FieldInfo> fields;
  std::vector<std::string> oneofs;
  std::vector<std::string> reserved_names;
  // The message types that a google.protobuf.Any may contain. Empty for all other messages.
  std::vector<const MessageInfo*> any_types;

  bool is_container() const { return role >= MessageRole::kSavedModel; }

  const FieldInfo* Find(std::string_view field_name) const {
    for (const FieldInfo& field : fields) {
      if (SameName(field.name, field_name)) return &field;
    }
    return nullptr;
  }
};

}  // namespace graphdef
