// Fuzzes the server's input stream: framing, JSON parsing and dispatch.
#include <algorithm>
#include <sstream>

#include "protocol/framing.h"
#include "tests/fuzz/target.h"
#include "tests/fuzz/watched_server.h"

namespace graphdef::fuzz {
namespace {

// Adds a correct Content-Length header to each line that starts with `{`, because a mutation would
// seldom keep the header correct.
std::string WithFrames(const std::string& input) {
  std::string stream;
  std::istringstream lines(input);
  for (std::string line; std::getline(lines, line);) {
    stream += line.starts_with('{') ? Framed(line) : line + '\n';
  }
  return stream;
}

}  // namespace

const Grammar kGrammar = Grammar::kBytes;

void Try(const std::string& input) {
  const std::string stream = WithFrames(input);
  const size_t piece = 1 + input.size() % 64;
  size_t offset = 0;
  FrameReader frames([&](char* buffer, size_t capacity) {
    const size_t count = stream.copy(buffer, std::min(piece, capacity), offset);
    offset += count;
    return count;
  });
  WatchedServer server;
  while (std::optional<ReceivedFrame> frame = frames.Next()) {
    server.Handle(DecodeMessage(std::move(*frame)));
  }
}

}  // namespace graphdef::fuzz
