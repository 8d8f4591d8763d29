#include "core/schema/schema.h"

#include <google/protobuf/descriptor.h>
#include <strings.h>

#include <deque>
#include <unordered_map>

#include "core/schema/descriptors.h"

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

FieldType TypeOf(const pb::FieldDescriptor& field) {
  switch (field.cpp_type()) {
    case pb::FieldDescriptor::CPPTYPE_INT32:
      return FieldType::kInt32;
    case pb::FieldDescriptor::CPPTYPE_INT64:
      return FieldType::kInt64;
    case pb::FieldDescriptor::CPPTYPE_UINT32:
      return FieldType::kUint32;
    case pb::FieldDescriptor::CPPTYPE_UINT64:
      return FieldType::kUint64;
    case pb::FieldDescriptor::CPPTYPE_DOUBLE:
      return FieldType::kDouble;
    case pb::FieldDescriptor::CPPTYPE_FLOAT:
      return FieldType::kFloat;
    case pb::FieldDescriptor::CPPTYPE_BOOL:
      return FieldType::kBool;
    case pb::FieldDescriptor::CPPTYPE_ENUM:
      return FieldType::kEnum;
    case pb::FieldDescriptor::CPPTYPE_STRING:
      return field.type() == pb::FieldDescriptor::TYPE_BYTES ? FieldType::kBytes
                                                             : FieldType::kString;
    default:
      return FieldType::kMessage;
  }
}

bool MustBeUtf8(const pb::FieldDescriptor& field) {
#if GOOGLE_PROTOBUF_VERSION >= 4022000
  return field.requires_utf8_validation();
#else
  return field.type() == pb::FieldDescriptor::TYPE_STRING &&
         field.file()->syntax() == pb::FileDescriptor::SYNTAX_PROTO3;
#endif
}

// The MessageInfo and EnumInfo tables that the parser uses, built from the protobuf descriptors.
class Tables {
 public:
  Tables() {
    // The descriptor pool is a temporary, because parsing text needs only these tables.
    AddFile(*BuildDescriptors()->FindMessageTypeByName("tensorflow.SavedModel")->file());
    seen_.clear();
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
  void AddFile(const pb::FileDescriptor& file) {
    if (!seen_.emplace(&file, nullptr).second) return;
    for (int i = 0; i < file.dependency_count(); ++i) AddFile(*file.dependency(i));
    for (int i = 0; i < file.message_type_count(); ++i) Add(*file.message_type(i));
  }

  const MessageInfo* Add(const pb::Descriptor& descriptor) {
    if (const auto it = seen_.find(&descriptor); it != seen_.end()) {
      return static_cast<const MessageInfo*>(it->second);
    }
    MessageInfo& message = messages_.emplace_back();
    seen_[&descriptor] = &message;
    message.name = descriptor.name();
    message.full_name = descriptor.full_name();
    message.role = RoleOf(message.full_name);
    for (int i = 0; i < descriptor.oneof_decl_count(); ++i) {
      message.oneofs.emplace_back(descriptor.oneof_decl(i)->name());
    }
    for (int i = 0; i < descriptor.reserved_name_count(); ++i) {
      message.reserved_names.emplace_back(descriptor.reserved_name(i));
    }
    for (int i = 0; i < descriptor.field_count(); ++i) {
      const pb::FieldDescriptor& field = *descriptor.field(i);
      const pb::OneofDescriptor* oneof = field.containing_oneof();
      message.fields.push_back({
          .name = std::string(field.name()),
          .number = field.number(),
          .type = TypeOf(field),
          .repeated = field.is_repeated(),
          .is_map = field.is_map(),
          .oneof = static_cast<int8_t>(oneof != nullptr ? oneof->index() : -1),
          .index = static_cast<uint8_t>(i),
          .has_presence = field.has_presence(),
          .must_be_utf8 = MustBeUtf8(field),
          .is_fixed64 = field.type() == pb::FieldDescriptor::TYPE_FIXED64,
          .is_zigzag = field.type() == pb::FieldDescriptor::TYPE_SINT64,
          .message = field.message_type() != nullptr ? Add(*field.message_type()) : nullptr,
          .enumeration = field.enum_type() != nullptr ? Add(*field.enum_type()) : nullptr,
      });
    }
    for (int i = 0; i < descriptor.nested_type_count(); ++i) Add(*descriptor.nested_type(i));
    return &message;
  }

  const EnumInfo* Add(const pb::EnumDescriptor& descriptor) {
    const void*& known = seen_[&descriptor];
    if (known == nullptr) {
      EnumInfo& enumeration = enums_.emplace_back();
      enumeration.name = descriptor.name();
      for (int i = 0; i < descriptor.value_count(); ++i) {
        enumeration.values.push_back(
            {std::string(descriptor.value(i)->name()), descriptor.value(i)->number()});
      }
      known = &enumeration;
    }
    return static_cast<const EnumInfo*>(known);
  }

  std::deque<MessageInfo> messages_;
  std::deque<EnumInfo> enums_;
  std::unordered_map<const void*, const void*> seen_;  // Maps a descriptor to its table entry.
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
