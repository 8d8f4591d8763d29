// Prints a binary message in the text format, straight from its bytes.
#pragma once

#include <cstdint>
#include <string>

#include "core/support/byte_source.h"
#include "core/syntax/message_info.h"

namespace graphdef {

enum class Folding : uint8_t {
  // The text is what TensorFlow would print. It omits what the text format cannot represent.
  kNone,
  // Handles (see core/syntax/handle.h) stand for large tensors and for what the text format cannot
  // represent, so nothing is lost. The parser needs the source to read such a text.
  kHandles,
};

struct PrintedMessage {
  std::string text;  // Fields are sorted by number, and maps by key.
  // Describes the first piece of data that the text format cannot represent, and its field path.
  // Empty if there is none. The numbers of a folded list are not examined.
  std::string loss;
};

// Throws InputError if protobuf would refuse the bytes, or if the text would exceed 2 GiB or
// `max_size` bytes.
PrintedMessage PrintBinary(const ByteSource& source, const MessageInfo& type, Folding folding,
                           uint64_t max_size = UINT64_MAX);

}  // namespace graphdef
