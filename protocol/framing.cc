#include "protocol/framing.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>

namespace graphdef {
namespace {

constexpr size_t kKeptOfHeaderLine = 1024;
// The most memory reserved up front for a body; a longer body grows as its bytes arrive.
constexpr size_t kTrustedLength = size_t{64} << 20;

// Returns the Content-Length given on this header line, if any. Junk may precede the header's name,
// because a wrong length in the previous frame leaves bytes unread.
std::optional<uint64_t> ContentLength(std::string line) {
  constexpr std::string_view kName = "content-length:";
  for (char& c : line) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  const size_t name = line.rfind(kName);
  if (name == std::string::npos) return std::nullopt;
  const size_t first = line.find_first_not_of(" \t", name + kName.size());
  if (first == std::string::npos) return std::nullopt;
  const char* end = line.data() + line.find_last_not_of(" \t") + 1;
  uint64_t length = 0;
  const auto [stop, error] = std::from_chars(&line[first], end, length);
  if (error != std::errc() || stop != end) return std::nullopt;
  return length;
}

}  // namespace

std::optional<ReceivedFrame> FrameReader::Next() {
  std::optional<uint64_t> length;
  bool has_header = false;
  ReceivedFrame frame;
  while (true) {
    std::optional<std::string> line = NextLine();
    if (!line) return std::nullopt;
    if (line->empty() && has_header) break;
    has_header = !line->empty();
    frame.follows_loss |= line->find('}') != std::string::npos;
    if (const auto claimed = ContentLength(std::move(*line))) length = claimed;
  }
  if (!length) {
    frame.fault = "the header has no valid Content-Length";
  } else if (*length > kMaxMessageSize) {
    frame.fault = fmt::format("a message may have {} bytes", kMaxMessageSize);
  } else if (!ReadBody(*length, frame.body)) {
    return std::nullopt;
  }
  return frame;
}

bool FrameReader::Fill() {
  if (unread_.empty()) unread_ = {buffer_.data(), read_(buffer_.data(), buffer_.size())};
  return !unread_.empty();
}

std::optional<std::string> FrameReader::NextLine() {
  std::string line;
  while (Fill()) {
    const size_t end = unread_.find('\n');
    line += unread_.substr(0, end);
    if (line.size() > kKeptOfHeaderLine) line.erase(0, line.size() - kKeptOfHeaderLine);
    if (end != std::string_view::npos) {
      unread_.remove_prefix(end + 1);
      if (line.ends_with('\r')) line.pop_back();
      return line;
    }
    unread_ = {};
  }
  return std::nullopt;
}

bool FrameReader::ReadBody(size_t length, std::string& body) {
  body.reserve(std::min(length, kTrustedLength));
  while (body.size() < length) {
    if (!Fill()) return false;
    const std::string_view part = unread_.substr(0, length - body.size());
    body += part;
    unread_.remove_prefix(part.size());
  }
  return true;
}

std::string Framed(std::string_view body) {
  return fmt::format("Content-Length: {}\r\n\r\n{}", body.size(), body);
}

}  // namespace graphdef
