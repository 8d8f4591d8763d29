#include "server/cli/lint/fingerprints.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <set>
#include <string_view>
#include <utility>

#include "core/text/encoding.h"

namespace graphdef::lint {
namespace {

// Computes GitHub's hash of each line: the first 100 UTF-16 code units from the line's start, read
// as the digits of a number in base 37. Spaces and tabs are skipped, and each line end counts as
// LF.
class LineHasher {
 public:
  std::vector<uint64_t> HashesOf(std::string_view text) && {
    while (!text.empty()) {
      const size_t length = CharacterLength(text);
      if (length == 0) {
        Add(kReplacementCharacter);
      } else if (length > 1) {
        AddMultibyte(text.substr(0, length));
      } else if (text[0] != ' ' && text[0] != '\t' && !text.starts_with("\r\n")) {
        Add(text[0] == '\r' ? '\n' : text[0]);
      }
      text.remove_prefix(std::max<size_t>(length, 1));
    }
    Add(kEndOfFile);
    for (size_t i = 1; i < kWindow; ++i) Add(0);
    return std::move(hashes_);
  }

 private:
  static constexpr size_t kWindow = 100;
  static constexpr uint64_t kBase = 37;
  static constexpr uint32_t kReplacementCharacter = 0xFFFD;
  static constexpr uint32_t kEndOfFile = 0xFFFF;
  static constexpr uint64_t kBaseToTheWindow = [] {
    uint64_t power = 1;
    for (size_t i = 0; i < kWindow; ++i) power *= kBase;
    return power;
  }();

  void AddMultibyte(std::string_view bytes) {
    uint32_t code = static_cast<unsigned char>(bytes[0]) & (0x7FU >> bytes.size());
    for (const char c : bytes.substr(1)) code = code << 6 | (c & 0x3F);
    if (code < 0x10000) return Add(code);
    Add(0xD800 + ((code - 0x10000) >> 10));
    Add(0xDC00 + (code & 0x3FF));
  }

  void Add(uint32_t unit) {
    const uint32_t dropped = std::exchange(window_[count_++ % kWindow], unit);
    hash_ = hash_ * kBase + unit - dropped * kBaseToTheWindow;
    const bool starts_line = count_ == kWindow || dropped == '\n';
    if (starts_line) hashes_.push_back(hash_);
  }

  std::array<uint32_t, kWindow> window_{};
  size_t count_ = 0;
  uint64_t hash_ = 0;
  std::vector<uint64_t> hashes_;
};

// Uses FNV-1a, whose values do not depend on the platform or on a library's version.
uint64_t LogicalHash(const Finding& finding) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char c : fmt::format("{}\n{}\n{}\n{}", finding.code, finding.function.value_or(""),
                                  finding.node.value_or(""), finding.message)) {
    hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  }
  return hash;
}

void AddLineHashes(const std::vector<Finding>& findings, const Document& document,
                   Fingerprints& fingerprints) {
  const std::vector<uint64_t> hashes = LineHasher().HashesOf(document.Text());
  std::vector<uint32_t> lines;
  lines.reserve(findings.size());
  std::unordered_map<uint64_t, size_t> occurrences;  // only of the lines that have findings
  for (const Finding& finding : findings) {
    lines.push_back(document.PositionOf(finding.span.begin, ColumnUnit::kByte).line);
    occurrences[hashes.at(lines.back())] = 0;
  }
  std::set<std::string_view> rules_on_line;
  for (size_t i = 0, next_line = 0; i < findings.size(); ++i) {
    for (; next_line <= lines[i]; ++next_line) {
      const auto count = occurrences.find(hashes[next_line]);
      if (count != occurrences.end()) ++count->second;
      rules_on_line.clear();
    }
    if (!rules_on_line.insert(findings[i].code).second) continue;
    const uint64_t hash = hashes[lines[i]];
    fingerprints[&findings[i]].line = fmt::format("{:x}:{}", hash, occurrences[hash]);
  }
}

}  // namespace

Fingerprints FingerprintsOf(const std::vector<Finding>& findings, const Document& document,
                            bool binary) {
  Fingerprints fingerprints;
  std::unordered_map<uint64_t, size_t> occurrences;
  for (const Finding& finding : findings) {
    const uint64_t hash = LogicalHash(finding);
    const std::string logical = fmt::format("{:x}:{}", hash, ++occurrences[hash]);
    fingerprints[&finding] = {.logical = logical, .line = logical};
  }
  if (!binary && !findings.empty()) AddLineHashes(findings, document, fingerprints);
  return fingerprints;
}

}  // namespace graphdef::lint
