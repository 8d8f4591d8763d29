#include "core/binary/recognition.h"

#include <algorithm>
#include <cstdint>

#include "core/text/encoding.h"

namespace graphdef {
namespace {

constexpr size_t kSampledBytes = 4096;
constexpr int kSampledFields = 5000;
constexpr int kMaxDepth = 100;  // protobuf's own limit

enum WireType : uint8_t { kVarint = 0, kFixed64 = 1, kDelimited = 2, kFixed32 = 5 };

size_t CountControlBytes(std::string_view bytes) {
  return std::count_if(bytes.begin(), bytes.end(), [](unsigned char byte) {
    return byte < '\t' || (byte > '\r' && byte < ' ');
  });
}

std::optional<uint64_t> TakeVarint(std::string_view& bytes) {
  uint64_t value = 0;
  for (int shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<unsigned char>(bytes.front());
    bytes.remove_prefix(1);
    value |= static_cast<uint64_t>(byte & 0x7f) << shift;
    if (byte < 0x80) return value;
  }
  return std::nullopt;
}

WireType WireTypeOf(FieldType type) {
  switch (type) {
    case FieldType::kMessage:
    case FieldType::kString:
    case FieldType::kBytes:
      return kDelimited;
    case FieldType::kFloat:
      return kFixed32;
    case FieldType::kDouble:
      return kFixed64;
    default:
      return kVarint;
  }
}

const FieldInfo* FieldOfTag(const MessageInfo& message, uint64_t tag) {
  for (const FieldInfo& field : message.fields) {
    if (static_cast<uint64_t>(field.number) != tag >> 3) continue;
    const bool packed = field.repeated && (tag & 7) == kDelimited;
    const bool fixed = field.type == FieldType::kUint64 && (tag & 7) == kFixed64;
    return packed || fixed || (tag & 7) == WireTypeOf(field.type) ? &field : nullptr;
  }
  return nullptr;
}

// Scores how well a sequence of bytes matches one message type.
struct Fit {
  int known = 0;
  int unknown = 0;
  bool truncated = false;

  int score() const { return known - 4 * unknown; }

  // Counts the known and unknown fields in `bytes`. Returns false if they cannot be a `message`.
  // `at_end` means that `bytes` reach the end of the file, so the last field may be truncated.
  bool Walk(std::string_view bytes, const MessageInfo& message, int depth, bool at_end) {
    while (!bytes.empty() && known + unknown < kSampledFields) {
      const std::optional<uint64_t> tag = TakeVarint(bytes);
      if (!tag) return truncated = at_end && bytes.empty();
      if (*tag >> 3 == 0) return false;
      const std::optional<uint64_t> size = TakePayloadSize(*tag, bytes);
      if (!size) return truncated = at_end && bytes.empty();
      const bool cut = *size > bytes.size();
      if (cut && !at_end) return false;
      const std::string_view payload = bytes.substr(0, *size);
      bytes.remove_prefix(payload.size());
      if (!Count(FieldOfTag(message, *tag), payload, depth, cut)) return false;
      truncated |= cut;
    }
    return true;
  }

  static std::optional<uint64_t> TakePayloadSize(uint64_t tag, std::string_view& bytes) {
    switch (tag & 7) {
      case kVarint:
        return TakeVarint(bytes) ? std::optional<uint64_t>(0) : std::nullopt;
      case kFixed64:
        return 8;
      case kDelimited:
        return TakeVarint(bytes);
      case kFixed32:
        return 4;
      default:
        return std::nullopt;
    }
  }

  bool Count(const FieldInfo* field, std::string_view payload, int depth, bool cut) {
    // Strings and nested messages have the same wire type, so a string field counts as a match only
    // if its content looks like text.
    if (field == nullptr || (field->type == FieldType::kString && !cut &&
                             (!IsValidUtf8(payload) || HasControlBytes(payload)))) {
      ++unknown;
      return true;
    }
    ++known;
    return field->type != FieldType::kMessage || depth == kMaxDepth ||
           Walk(payload, *field->message, depth + 1, cut);
  }
};

}  // namespace

bool HasControlBytes(std::string_view bytes) {
  return CountControlBytes(bytes.substr(0, kSampledBytes)) > 0;
}

bool IsMostlyBinary(std::string_view bytes) {
  const std::string_view sample = bytes.substr(0, kSampledBytes);
  return CountControlBytes(sample) > std::max<size_t>(sample.size() / 20, 2);
}

std::optional<BinaryGuess> GuessBinaryKind(std::string_view bytes) {
  // A newline is also the tag of GraphDef.node, so short text that starts with one looks like a
  // truncated graph. Require several valid fields before accepting a truncated file.
  constexpr int kFewestFieldsIfTruncated = 5;
  std::optional<BinaryGuess> guess;
  int best = 1;
  for (const FileKind kind : {FileKind::kGraph, FileKind::kSavedModel, FileKind::kMetaGraph,
                              FileKind::kLibrary, FileKind::kFunction}) {
    Fit fit;
    if (!fit.Walk(bytes, *RootMessage(kind), 0, /*at_end=*/true)) continue;
    if (fit.score() <= best || (fit.truncated && fit.known < kFewestFieldsIfTruncated)) continue;
    best = fit.score();
    guess = {kind, fit.truncated};
  }
  return guess;
}

}  // namespace graphdef
