// Encodes the text format as a binary message.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/support/byte_source.h"
#include "core/syntax/handle.h"
#include "core/syntax/message_info.h"

namespace graphdef {

// A binary message in which the bytes behind handles have not been read yet.
struct EncodedMessage {
  struct Insertion {
    size_t offset = 0;  // in `bytes`
    Handle handle;
  };

  std::string bytes;
  std::vector<Insertion> insertions;  // sorted by offset

  uint64_t size() const;
  // Passes the whole message to `sink`, in pieces. Throws InputError if the handles' file has
  // changed; every piece that was passed before that is correct.
  void CopyTo(const ByteSink& sink) const;
};

// Encodes `text` as protobuf's deterministic serializer would. `source` is the binary file that the
// text's handles refer to, or null, and must outlive the result. Throws InputError, which names the
// line, if the text has a format error or an invalid handle, or if protobuf could not read the
// result.
EncodedMessage EncodeText(std::string_view text, const MessageInfo& type, const ByteSource* source);

}  // namespace graphdef
