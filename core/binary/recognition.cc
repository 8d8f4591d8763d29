#include "core/binary/recognition.h"

#include <algorithm>
#include <cstdint>
#include <initializer_list>

#include "core/binary/event_file.h"
#include "core/binary/raw_field.h"
#include "core/syntax/characters.h"
#include "core/text/encoding.h"

namespace graphdef {
namespace {

constexpr size_t kSampledBytes = 4096;
constexpr int kSampledFields = 5000;

size_t CountControlBytes(std::string_view bytes) {
  return std::count_if(bytes.begin(), bytes.end(), [](unsigned char byte) {
    return byte < '\t' || (byte > '\r' && byte < ' ');
  });
}

// Returns whether `name` is written like the name of an op, such as `Relu` or `_Arg`.
bool LooksLikeOpName(std::string_view name) {
  while (name.starts_with('_')) name.remove_prefix(1);
  return !name.empty() && name[0] >= 'A' && name[0] <= 'Z' &&
         std::ranges::all_of(name, [](char c) { return IsWordCharacter(c) || c == '>'; });
}

// Scores how well a sequence of bytes matches one message type.
struct Fit {
  int known = 0;
  int unknown = 0;        // Fields whose number the schema lacks, as a newer TensorFlow may write.
  int mismatched = 0;     // Fields whose value cannot be what the schema has under that number.
  bool has_node = false;  // Some NodeDef has an op, so the file is surely TensorFlow's.
  bool truncated = false;

  int score() const { return known - 4 * mismatched - (has_node ? 0 : 4 * unknown); }
  bool is_exact() const { return unknown == 0 && mismatched == 0; }

  // Counts the fields in `bytes`. Returns false if they cannot be a `message`. `at_end` means that
  // `bytes` reach the end of the file, so the last field may be truncated.
  bool Walk(std::string_view bytes, const MessageInfo& message, int depth, bool at_end) {
    while (!bytes.empty() && known + unknown + mismatched < kSampledFields) {
      const std::optional<RawField> field = TakeRawField(bytes);
      if (!field) return truncated = at_end && bytes.empty();
      if (field->is_cut && !at_end) return false;
      if (!Count(*field, message, depth)) return false;
      truncated |= field->is_cut;
    }
    return true;
  }

  bool Count(const RawField& field, const MessageInfo& message, int depth) {
    const auto info = std::ranges::find_if(message.fields, [&](const FieldInfo& candidate) {
      return static_cast<uint64_t>(candidate.number) == field.number;
    });
    if (info == message.fields.end()) {
      ++unknown;
    } else if (!Matches(field, *info)) {
      ++mismatched;
    } else {
      ++known;
      has_node |= message.role == MessageRole::kNode && info->name == "op" &&
                  LooksLikeOpName(field.payload);
      if (info->message != nullptr && depth < wire::kMaxNesting) {
        return Walk(field.payload, *info->message, depth + 1, field.is_cut);
      }
    }
    return true;
  }

  static bool Matches(const RawField& field, const FieldInfo& info) {
    const bool packed = info.repeated && field.type == wire::Type::kDelimited;
    if (!packed && field.type != wire::TypeOf(info)) return false;
    // Strings and nested messages have the same wire type, so a string field counts as a match only
    // if its content looks like text.
    return info.type != FieldType::kString || field.is_cut ||
           (IsValidUtf8(field.payload) && !HasControlBytes(field.payload));
  }
};

std::optional<Fit> FitOf(std::string_view bytes, const MessageInfo& message) {
  Fit fit;
  if (!fit.Walk(bytes, message, 0, /*at_end=*/true)) return std::nullopt;
  return fit;
}

// The numbers of a message's first few top-level fields, by wire type.
class FirstFields {
 public:
  explicit FirstFields(std::string_view bytes) {
    constexpr int kEnough = 64;
    while (count_ < kEnough) {
      const std::optional<RawField> field = TakeRawField(bytes);
      if (!field) break;
      ++count_;
      (field->type == wire::Type::kDelimited ? delimited_ : numbers_) |= Bit(field->number);
    }
  }

  bool HasNumber(int field) const { return (numbers_ & Bit(field)) != 0; }
  bool HasDelimited(int field) const { return (delimited_ & Bit(field)) != 0; }
  bool HasOnlyDelimited(int field) const { return numbers_ == 0 && delimited_ == Bit(field); }
  int count() const { return count_; }

 private:
  static uint64_t Bit(uint64_t field) { return uint64_t{1} << std::min<uint64_t>(field, 63); }

  uint64_t numbers_ = 0;
  uint64_t delimited_ = 0;
  int count_ = 0;
};

bool IsExactly(std::string_view bytes, std::string_view message) {
  const std::optional<Fit> fit = FitOf(bytes, *FindMessage(message));
  return fit && fit->is_exact();
}

// An OpList can have the same bytes as a FunctionDef with only a signature, a GraphDef whose nodes
// have no op, or a MetaGraphDef with no graph. In those cases the first op's name decides.
bool IsOpList(std::string_view bytes, const FirstFields& fields) {
  if (!fields.HasOnlyDelimited(1)) return false;
  const bool has_op_name = LooksLikeOpName(RawPayload(RawPayload(bytes, 1), 1));
  if (fields.count() == 1 && !has_op_name) return false;
  const int as_op_list = FitOf(bytes, *FindMessage("OpList")).value_or(Fit()).score();
  const auto fits_worse = [&](FileKind kind) {
    const std::optional<Fit> fit = FitOf(bytes, *RootMessage(kind));
    if (!fit) return true;
    return fit->score() == as_op_list ? has_op_name && !fit->has_node : fit->score() < as_op_list;
  };
  return as_op_list > 1 && fits_worse(FileKind::kGraph) && fits_worse(FileKind::kLibrary) &&
         fits_worse(FileKind::kMetaGraph);
}

// Recognizes the messages of the built-in schema that users keep in files of their own.
std::string_view DescribeSchemaMessage(std::string_view bytes, const FirstFields& fields) {
  if (IsOpList(bytes, fields)) return "an OpList, which --ops reads";
  const std::string_view name = RawPayload(bytes, 1);
  if (!name.empty() && name[0] > ' ') {
    if (fields.HasDelimited(2) && IsExactly(bytes, "NodeDef")) return "a single NodeDef";
    if (LooksLikeOpName(name) && IsExactly(bytes, "OpDef")) return "a single OpDef";
  }
  if (fields.HasNumber(1) && fields.HasDelimited(2) && IsExactly(bytes, "TensorProto") &&
      !IsExactly(bytes, "SavedModel")) {
    return "a TensorProto";
  }
  return "";
}

// Recognizes, by their field numbers, some messages that the built-in schema lacks.
std::string_view DescribeOtherMessage(std::string_view bytes, const FirstFields& fields) {
  // FingerprintDef has five hashes and then a version.
  if (fields.HasNumber(2) && fields.HasNumber(3) && fields.HasNumber(4) && fields.HasDelimited(6) &&
      fields.count() <= 8) {
    return "a SavedModel's fingerprint (FingerprintDef)";
  }
  // Each object in SavedMetadata has a path from "root" and an identifier, but no field 1.
  const std::string_view first = RawPayload(bytes, 1);
  if (fields.HasOnlyDelimited(1) && RawPayload(first, 1).empty() &&
      RawPayload(first, 3).starts_with("root") && !RawPayload(first, 4).empty()) {
    return "the Keras metadata of a SavedModel (SavedMetadata)";
  }
  // ONNX's ModelProto has a version, and a graph with nodes.
  if (fields.HasNumber(1) && !RawPayload(RawPayload(RawPayload(bytes, 7), 1), 4).empty()) {
    return "an ONNX model";
  }
  return "";
}

// Recognizes the formats that are no protobuf message by their magic numbers.
std::string_view DescribeOtherFormat(std::string_view bytes) {
  if (IsEventFile(bytes)) return "a TensorBoard event file";
  if (IsRecordFile(bytes)) return "a TFRecord file";
  if (bytes.size() >= 8 && bytes[3] == '\0' && bytes.substr(4, 4) == "TFL3")
    return "a TensorFlow Lite model";
  if (bytes.starts_with("\x89HDF\r\n")) return "an HDF5 file, such as a Keras .h5 model";
  if (bytes.ends_with("\x57\xfb\x80\x8b\x24\x75\x47\xdb")) return "the index of a checkpoint";
  return "";
}

}  // namespace

bool HasControlBytes(std::string_view bytes) {
  return CountControlBytes(bytes.substr(0, kSampledBytes)) > 0;
}

bool IsMostlyBinary(std::string_view bytes) {
  const std::string_view sample = bytes.substr(0, kSampledBytes);
  return CountControlBytes(sample) > std::max<size_t>(sample.size() / 20, 2);
}

std::string_view DescribeForeignBinary(std::string_view bytes) {
  const FirstFields fields(bytes);
  std::string_view description = DescribeOtherFormat(bytes);
  if (description.empty()) description = DescribeOtherMessage(bytes, fields);
  return description.empty() ? DescribeSchemaMessage(bytes, fields) : description;
}

bool MayBeKind(std::string_view bytes, FileKind kind) {
  // Protobuf would merge the ops of an OpList into the one signature of a FunctionDef.
  const FirstFields fields(bytes);
  if (kind == FileKind::kFunction && fields.HasOnlyDelimited(1) && fields.count() > 1) return false;
  return IsExactly(bytes, KindName(kind));
}

std::optional<BinaryGuess> GuessBinaryKind(std::string_view bytes) {
  // A newline is also the tag of GraphDef.node, so short text that starts with one looks like a
  // truncated graph. Require several valid fields before accepting a truncated file.
  constexpr int kFewestFieldsIfTruncated = 5;
  if (!DescribeForeignBinary(bytes).empty()) return std::nullopt;
  std::optional<BinaryGuess> guess;
  int best = 1;
  for (const FileKind kind : {FileKind::kGraph, FileKind::kSavedModel, FileKind::kMetaGraph,
                              FileKind::kLibrary, FileKind::kFunction}) {
    const std::optional<Fit> fit = FitOf(bytes, *RootMessage(kind));
    if (!fit || fit->score() <= best || (fit->truncated && fit->known < kFewestFieldsIfTruncated))
      continue;
    best = fit->score();
    guess = {kind, fit->truncated};
  }
  return guess;
}

}  // namespace graphdef
