// Between protobuf's binary and text formats. Both ways throw InputError.
#pragma once

#include <string>
#include <string_view>

#include "core/syntax/message_info.h"

namespace graphdef {

struct PrintedMessage {
  std::string text;  // as TensorFlow prints it, with maps sorted by key
  // The first thing that text cannot hold, and where it is. Empty if the text is the whole message.
  std::string loss;
};
PrintedMessage BinaryToText(std::string_view bytes, const MessageInfo& type);

// The same text always gives the same bytes. Refuses what protobuf could not read back.
std::string TextToBinary(std::string_view text, const MessageInfo& type);

}  // namespace graphdef
