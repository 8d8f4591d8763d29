#include "core/schema/schema.h"

#include <google/protobuf/descriptor.pb.h>
#include <strings.h>

#include <deque>
#include <stdexcept>
#include <unordered_map>

#include "core/schema/embedded.h"

namespace graphdef {
namespace {

namespace pb = google::protobuf;

constexpr std::string_view kPackage = "tensorflow.";
constexpr std::string_view kKindNames[] = {"GraphDef",     "FunctionDef", "FunctionDefLibrary",
                                           "MetaGraphDef", "SavedModel",  "foreign"};

MessageRole RoleOf(std::string_view full_name) {
  static constexpr std::pair<std::string_view, MessageRole> kRoles[] = {
      {"tensorflow.NodeDef", MessageRole::kNode},
      {"tensorflow.TensorProto", MessageRole::kTensor},
      {"google.protobuf.Any", MessageRole::kAny},
      {"tensorflow.SavedModel", MessageRole::kSavedModel},
      {"tensorflow.MetaGraphDef", MessageRole::kMetaGraph},
      {"tensorflow.GraphDef", MessageRole::kGraph},
      {"tensorflow.FunctionDefLibrary", MessageRole::kLibrary},
      {"tensorflow.FunctionDef", MessageRole::kFunction},
      {"tensorflow.SavedObjectGraph", MessageRole::kObjectGraph},
      {"tensorflow.GraphDebugInfo", MessageRole::kDebugInfo},
  };
  for (const auto& [name, role] : kRoles) {
    if (name == full_name) return role;
  }
  return MessageRole::kPlain;
}

using FieldProto = pb::FieldDescriptorProto;

FieldType TypeOf(const FieldProto& field) {
  switch (field.type()) {
    case FieldProto::TYPE_INT32:
      return FieldType::kInt32;
    case FieldProto::TYPE_INT64:
    case FieldProto::TYPE_SINT64:
      return FieldType::kInt64;
    case FieldProto::TYPE_UINT32:
      return FieldType::kUint32;
    case FieldProto::TYPE_UINT64:
    case FieldProto::TYPE_FIXED64:
      return FieldType::kUint64;
    case FieldProto::TYPE_DOUBLE:
      return FieldType::kDouble;
    case FieldProto::TYPE_FLOAT:
      return FieldType::kFloat;
    case FieldProto::TYPE_BOOL:
      return FieldType::kBool;
    case FieldProto::TYPE_ENUM:
      return FieldType::kEnum;
    case FieldProto::TYPE_STRING:
      return FieldType::kString;
    case FieldProto::TYPE_BYTES:
      return FieldType::kBytes;
    case FieldProto::TYPE_MESSAGE:
      return FieldType::kMessage;
    default:
      throw std::logic_error("the built-in schema has a type of field that is not supported");
  }
}

// The MessageInfo and EnumInfo tables that the parser uses. They are read straight from the schema,
// because a protobuf DescriptorPool would take a quarter of the time that a small file does.
class Tables {
 public:
  Tables() {
    pb::FileDescriptorSet files;
    if (!files.ParseFromArray(EmbeddedSchema().data(), static_cast<int>(EmbeddedSchema().size())))
      throw std::logic_error("the built-in schema is damaged");
    Declarations declarations;
    for (const pb::FileDescriptorProto& file : files.file())
      Declare(file.package(), file.message_type(), file.enum_type(), file, declarations);
    for (const auto& [name, declared] : declarations.messages) AddFields(declared, declarations);
    for (MessageInfo& any : messages_) {
      if (any.role != MessageRole::kAny) continue;
      for (const MessageInfo& message : messages_) any.any_types.push_back(&message);
    }
  }

  const MessageInfo* Find(std::string_view name) const {
    const MessageInfo* by_short_name = nullptr;
    for (const MessageInfo& message : messages_) {
      const std::string_view full_name = message.full_name;
      if (full_name == name ||
          (full_name.starts_with(kPackage) && full_name.substr(kPackage.size()) == name)) {
        return &message;
      }
      if (message.name == name) by_short_name = &message;
    }
    return by_short_name;
  }

 private:
  struct DeclaredMessage {
    MessageInfo* info = nullptr;
    const pb::DescriptorProto* proto = nullptr;
    bool is_proto3 = false;
  };

  // The keys are full names after a dot, as in a field's `type_name`.
  struct Declarations {
    std::unordered_map<std::string, DeclaredMessage> messages;
    std::unordered_map<std::string, const EnumInfo*> enums;
  };

  void Declare(const std::string& scope, const pb::RepeatedPtrField<pb::DescriptorProto>& messages,
               const pb::RepeatedPtrField<pb::EnumDescriptorProto>& enums,
               const pb::FileDescriptorProto& file, Declarations& declarations) {
    for (const pb::EnumDescriptorProto& proto : enums) {
      EnumInfo& enumeration = enums_.emplace_back(EnumInfo{proto.name()});
      for (const auto& value : proto.value())
        enumeration.values.push_back({value.name(), value.number()});
      declarations.enums["." + scope + "." + proto.name()] = &enumeration;
    }
    for (const pb::DescriptorProto& proto : messages) {
      MessageInfo& message = messages_.emplace_back();
      message.name = proto.name();
      message.full_name = scope + "." + proto.name();
      message.role = RoleOf(message.full_name);
      for (const auto& oneof : proto.oneof_decl()) message.oneofs.push_back(oneof.name());
      message.reserved_names.assign(proto.reserved_name().begin(), proto.reserved_name().end());
      declarations.messages["." + message.full_name] = {&message, &proto,
                                                        file.syntax() == "proto3"};
      Declare(message.full_name, proto.nested_type(), proto.enum_type(), file, declarations);
    }
  }

  static void AddFields(const DeclaredMessage& owner, const Declarations& declarations) {
    std::vector<FieldInfo>& fields = owner.info->fields;
    fields.reserve(owner.proto->field_size());
    for (const FieldProto& field : owner.proto->field()) {
      const FieldType type = TypeOf(field);
      const bool repeated = field.label() == FieldProto::LABEL_REPEATED;
      const DeclaredMessage* message =
          type == FieldType::kMessage ? &declarations.messages.at(field.type_name()) : nullptr;
      fields.push_back({
          .name = field.name(),
          .number = field.number(),
          .type = type,
          .repeated = repeated,
          .is_map = message != nullptr && message->proto->options().map_entry(),
          .oneof = static_cast<int8_t>(field.has_oneof_index() ? field.oneof_index() : -1),
          .index = static_cast<uint8_t>(fields.size()),
          .has_presence =
              !repeated && (message != nullptr || field.has_oneof_index() || !owner.is_proto3),
          .must_be_utf8 = type == FieldType::kString && owner.is_proto3,
          .is_fixed64 = field.type() == FieldProto::TYPE_FIXED64,
          .is_zigzag = field.type() == FieldProto::TYPE_SINT64,
          .message = message != nullptr ? message->info : nullptr,
          .enumeration =
              type == FieldType::kEnum ? declarations.enums.at(field.type_name()) : nullptr,
      });
    }
  }

  std::deque<MessageInfo> messages_;
  std::deque<EnumInfo> enums_;
};

}  // namespace

const MessageInfo* FindMessage(std::string_view name) {
  static const auto* const tables = new Tables();
  return tables->Find(name);
}

const MessageInfo* RootMessage(FileKind kind) { return FindMessage(KindName(kind)); }

std::string_view KindName(FileKind kind) { return kKindNames[static_cast<size_t>(kind)]; }

std::optional<FileKind> KindFromName(std::string_view name) {
  if (name.starts_with(kPackage)) name.remove_prefix(kPackage.size());
  for (size_t i = 0; i < std::size(kKindNames); ++i) {
    if (name.size() == kKindNames[i].size() &&
        strncasecmp(name.data(), kKindNames[i].data(), name.size()) == 0) {
      return static_cast<FileKind>(i);
    }
  }
  return std::nullopt;
}

}  // namespace graphdef
