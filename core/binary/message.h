// TensorFlow's messages as protobuf objects, without generated code.
#pragma once

#include <google/protobuf/arena.h>
#include <google/protobuf/message.h>

#include <string_view>

#include "core/syntax/message_info.h"

namespace graphdef {

// The result belongs to `arena`.
google::protobuf::Message& NewMessage(const MessageInfo& type, google::protobuf::Arena& arena);

// Throws InputError if protobuf refuses the bytes.
google::protobuf::Message& ParseBinary(std::string_view bytes, const MessageInfo& type,
                                       google::protobuf::Arena& arena);

}  // namespace graphdef
