#include "core/syntax/scan.h"

#include <bit>
#include <cstdint>

#include "core/text/bytes.h"

namespace graphdef {
namespace {

constexpr size_t kChunk = 64;

// Bit masks of character classes, with one bit for each byte of a 64-byte chunk.
struct Classes {
  uint64_t backslash = 0;
  uint64_t octal = 0;
  uint64_t named = 0;  // The characters n, r, t, " and ', which protobuf prints after a backslash.
  uint64_t stop = 0;
};

Classes Classify(const char* chunk, char quote) {
  Classes classes;
#pragma GCC unroll 4
  for (size_t at = 0; at < kChunk; at += kLanes) {
    const Bytes b = LoadBytes(chunk + at);
    classes.backslash |= uint64_t{SignBits(b == '\\')} << at;
    classes.octal |= uint64_t{SignBits((b & ~7) == '0')} << at;
    classes.named |=
        uint64_t{SignBits((b == 'n') | (b == 'r') | (b == 't') | (b == '"') | (b == '\''))} << at;
    classes.stop |= uint64_t{SignBits((b == static_cast<signed char>(quote)) | (b <= '\n'))} << at;
  }
  return classes;
}

// Returns the backslashes that start an escape: the first, third and so on of each run. Adding a
// run's lowest bit clears the run by carrying, which identifies the runs that start at an even bit.
uint64_t EscapeStarts(uint64_t backslash) {
  constexpr uint64_t kEven = 0x5555555555555555;
  const uint64_t run_starts = backslash & ~(backslash << 1);
  const uint64_t even_runs = backslash & ~(backslash + (run_starts & kEven));
  return (even_runs & kEven) | (backslash & ~even_runs & ~kEven);
}

}  // namespace

StringRun SkipEscapedRun(std::string_view text, char quote) {
  StringRun run;
  // The step is constant, so the CPU can load the next chunk before this one is done. Chunks
  // overlap by four bytes, so an escape that starts within the step also ends within the chunk.
  constexpr size_t kStep = kChunk - 4;
  constexpr uint64_t kInStep = (uint64_t{1} << kStep) - 1;
  // A mask of the leading bytes that continue the previous chunk's last escape.
  uint64_t carried = 0;
  while (text.size() - run.length >= kChunk) {
    const Classes classes = Classify(text.data() + run.length, quote);
    const uint64_t starts = EscapeStarts(classes.backslash & ~carried) & kInStep;
    const uint64_t first = starts << 1;
    const uint64_t second = ((first & classes.octal) << 1) & classes.octal;
    const uint64_t tails = first | second | ((second << 1) & classes.octal);
    const uint64_t unusual = first & ~(classes.octal | classes.named | classes.backslash);
    if ((unusual | (classes.stop & ~first & ~carried & kInStep)) != 0) break;
    run.decoded_size += std::popcount(~(tails | carried) & kInStep);
    run.length += kStep;
    carried = tails >> kStep;
  }
  run.length += std::popcount(carried);
  return run;
}

size_t SkipPlainRun(std::string_view text, char quote) {
  size_t at = 0;
  for (; text.size() - at >= kLanes; at += kLanes) {
    const Bytes b = LoadBytes(text.data() + at);
    const uint32_t stop =
        SignBits((b == static_cast<signed char>(quote)) | (b == '\\') | (b < ' '));
    if (stop != 0) return at + std::countr_zero(stop);
  }
  while (at < text.size() && text[at] != quote && text[at] != '\\' &&
         static_cast<signed char>(text[at]) >= ' ') {
    ++at;
  }
  return at;
}

size_t GuessMessageLength(std::string_view text) {
  int depth = 0;
  for (size_t at = 0; text.size() - at >= kChunk; at += kChunk) {
    uint64_t braces = 0;
#pragma GCC unroll 4
    for (size_t lane = 0; lane < kChunk; lane += kLanes) {
      const Bytes b = LoadBytes(text.data() + at + lane);
      braces |= uint64_t{SignBits((b == '{') | (b == '}'))} << lane;
    }
    for (; braces != 0; braces &= braces - 1) {
      const size_t brace = at + std::countr_zero(braces);
      depth += '|' - text[brace];  // In ASCII, '|' lies between '{' and '}', so this adds 1 or -1.
      if (depth <= 0) return brace + 1;
    }
  }
  return 0;
}

}  // namespace graphdef
