// Converts whole messages in memory between protobuf's binary and text formats, without handles.
// Both directions throw InputError on bad input.
#pragma once

#include <string>
#include <string_view>

#include "core/binary/encoder.h"
#include "core/binary/printer.h"

namespace graphdef {

inline PrintedMessage BinaryToText(std::string_view bytes, const MessageInfo& type) {
  return PrintBinary(MemorySource(std::string(bytes)), type, Folding::kNone);
}

inline std::string TextToBinary(std::string_view text, const MessageInfo& type) {
  return EncodeText(text, type, nullptr).bytes;
}

}  // namespace graphdef
