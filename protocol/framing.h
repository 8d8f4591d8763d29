// LSP's base protocol: a `Content-Length` header, a blank line, and that many bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace graphdef {

// The largest message body that is accepted. It fits the largest document after JSON escaping.
inline constexpr uint64_t kMaxMessageSize = uint64_t{4} << 30;

struct ReceivedFrame {
  std::string body;
  std::string fault;  // the error message if the header is invalid; otherwise empty
  // True if the tail of an earlier, lost message preceded this frame's header.
  bool follows_loss = false;
};

class FrameReader {
 public:
  // Reads input into `buffer`, blocking until at least one byte arrives. Returns the number of
  // bytes read, or 0 at the end of input.
  using Read = std::function<size_t(char* buffer, size_t capacity)>;

  explicit FrameReader(Read read) : read_(std::move(read)) {}

  // Returns the next frame, or nullopt at the end of input. After an invalid header, reading
  // resumes at the next `Content-Length`.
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
