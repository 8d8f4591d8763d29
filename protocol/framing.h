// LSP's base protocol: a `Content-Length` header, a blank line, and that many bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace graphdef {

// Leaves room for the largest document with its escapes.
inline constexpr uint64_t kMaxMessageSize = uint64_t{4} << 30;

struct ReceivedFrame {
  std::string body;
  std::string fault;          // why the header is unusable, if it is
  bool follows_loss = false;  // the rest of an earlier message stood before the header
};

class FrameReader {
 public:
  // Blocks until it has stored at least one byte, and returns how many; 0 at the end of input.
  using Read = std::function<size_t(char* buffer, size_t capacity)>;

  explicit FrameReader(Read read) : read_(std::move(read)) {}

  // Absent at the end of input. After a fault, it takes up again at the next `Content-Length`.
  std::optional<ReceivedFrame> Next();

 private:
  bool Fill();
  std::optional<std::string> NextLine();
  bool ReadBody(size_t length, std::string& body);

  Read read_;
  std::string buffer_ = std::string(size_t{1} << 16, '\0');
  std::string_view unread_;
};

std::string Framed(std::string_view body);

}  // namespace graphdef
