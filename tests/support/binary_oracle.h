// Compares this project's reader and writer of the binary format with protobuf's.
#pragma once

#include <string>

#include "core/syntax/message_info.h"

namespace graphdef::testing {

// Takes any bytes as a message of `type`, and describes the first of these that does not hold, or
// returns "":
//   - The reader refuses the bytes if and only if protobuf does.
//   - The full text is the one that protobuf prints.
//   - Unfolding the text with handles gives the full text, unless that loses something.
//   - Encoding the text with handles gives bytes that protobuf reads as the same message.
std::string DisagreementWithProtobuf(const std::string& bytes, const MessageInfo& type);

// Returns the binary form of `text` as protobuf parses and serializes it. The text must be valid.
std::string EncodeWithProtobuf(const std::string& text, const MessageInfo& type);

}  // namespace graphdef::testing
