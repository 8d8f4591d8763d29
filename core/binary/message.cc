#include "core/binary/message.h"

#include <fmt/core.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/dynamic_message.h>

#include "core/schema/descriptors.h"
#include "core/support/input_error.h"

namespace graphdef {

namespace pb = google::protobuf;

pb::Message& NewMessage(const MessageInfo& type, pb::Arena& arena) {
  static auto* const kFactory = new pb::DynamicMessageFactory();
  const pb::Descriptor* descriptor = TensorFlowDescriptors().FindMessageTypeByName(type.full_name);
  return *kFactory->GetPrototype(descriptor)->New(&arena);
}

pb::Message& ParseBinary(std::string_view bytes, const MessageInfo& type, pb::Arena& arena) {
  pb::Message& message = NewMessage(type, arena);
  if (!message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    throw InputError(fmt::format(
        "protobuf cannot read it as a binary {}: it is corrupt, truncated or in another format",
        type.name));
  }
  return message;
}

}  // namespace graphdef
