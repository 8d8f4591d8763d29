// Creates and parses TensorFlow's protobuf messages by reflection, without generated code.
#pragma once

#include <google/protobuf/arena.h>
#include <google/protobuf/message.h>

#include <string_view>

#include "core/syntax/message_info.h"

namespace graphdef {

// Returns an empty message of the given type, owned by `arena`.
google::protobuf::Message& NewMessage(const MessageInfo& type, google::protobuf::Arena& arena);

// Parses `bytes` into a message owned by `arena`. Throws InputError if protobuf cannot parse them.
google::protobuf::Message& ParseBinary(std::string_view bytes, const MessageInfo& type,
                                       google::protobuf::Arena& arena);

}  // namespace graphdef
