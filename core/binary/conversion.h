// Converts between protobuf's binary and text formats. Both directions throw InputError on bad
// input.
#pragma once

#include <string>
#include <string_view>

#include "core/syntax/message_info.h"

namespace graphdef {

struct PrintedMessage {
  std::string text;  // The message as TensorFlow would print it, with maps sorted by key.
  // Describes the first piece of data that the text format cannot represent, and its field path.
  // Empty if the conversion lost nothing.
  std::string loss;
};
PrintedMessage BinaryToText(std::string_view bytes, const MessageInfo& type);

// Serializes deterministically: the same text always gives the same bytes. Throws InputError if
// protobuf could not read the result back.
std::string TextToBinary(std::string_view text, const MessageInfo& type);

}  // namespace graphdef
