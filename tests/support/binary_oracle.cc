#include "tests/support/binary_oracle.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/stubs/common.h>
#include <google/protobuf/text_format.h>
#if GOOGLE_PROTOBUF_VERSION < 4022000
#include <google/protobuf/stubs/logging.h>
#endif

#include <memory>
#include <optional>

#include "core/binary/encoder.h"
#include "core/binary/printer.h"
#include "core/document/unfolding.h"
#include "core/support/input_error.h"
#include "tests/support/descriptors.h"
#include "tests/support/oracles.h"

namespace graphdef::testing {
namespace {

struct ProtobufReading {
  std::string text;   // without unknown fields
  std::string bytes;  // serialized again, deterministically
};

std::optional<ProtobufReading> ReadWithProtobuf(const std::string& bytes, const MessageInfo& type) {
  namespace pb = google::protobuf;
#if GOOGLE_PROTOBUF_VERSION < 4022000
  const pb::LogSilencer quiet;
#endif
  static auto* const factory = new pb::DynamicMessageFactory;
  const std::unique_ptr<pb::Message> message(
      factory->GetPrototype(TensorFlowDescriptors().FindMessageTypeByName(type.full_name))->New());
  if (!message->ParseFromString(bytes)) return std::nullopt;
  ProtobufReading reading;
  pb::TextFormat::Printer printer;
  printer.SetHideUnknownFields(true);
  printer.PrintToString(*message, &reading.text);
  {
    pb::io::StringOutputStream stream(&reading.bytes);
    pb::io::CodedOutputStream coded(&stream);
    coded.SetSerializationDeterministic(true);
    message->SerializeToCodedStream(&coded);
  }
  return reading;
}

// Protobuf prints every NaN as `nan`.
std::string WithUnsignedNans(std::string text) {
  for (size_t at = 0; (at = text.find(": -nan\n", at)) != std::string::npos;) text.erase(at + 2, 1);
  return text;
}

}  // namespace

std::string DisagreementWithProtobuf(const std::string& bytes, const MessageInfo& type) {
  const std::optional<ProtobufReading> expected = ReadWithProtobuf(bytes, type);
  const MemorySource source(bytes);
  PrintedMessage folded;
  try {
    folded = PrintBinary(source, type, Folding::kHandles);
  } catch (const InputError& error) {
    return expected ? std::string("protobuf accepts what was refused: ") + error.what() : "";
  }
  if (!expected) return "protobuf refuses what was printed as:\n" + folded.text;

  const PrintedMessage full = PrintBinary(source, type, Folding::kNone);
  if (WithUnsignedNans(full.text) != expected->text) {
    return "protobuf prints:\n" + expected->text + "and not:\n" + full.text;
  }
  try {
    if (Unfold(folded.text, &source) != full.text) return "unfolding changes:\n" + folded.text;
    if (!full.loss.empty()) return "unfolding loses " + full.loss;
  } catch (const InputError& error) {
    if (full.loss.empty()) return std::string("unfolding was refused: ") + error.what();
  }

  std::string encoded;
  EncodeText(folded.text, type, &source).CopyTo([&](std::string_view piece) { encoded += piece; });
  const std::optional<ProtobufReading> again = ReadWithProtobuf(encoded, type);
  return again && again->bytes == expected->bytes ? "" : "encoding changes:\n" + folded.text;
}

std::string EncodeWithProtobuf(const std::string& text, const MessageInfo& type) {
  return ParseWithProtobuf(text, type.full_name)->SerializeAsString();
}

}  // namespace graphdef::testing
