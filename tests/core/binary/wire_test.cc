// The wire reader and writer against protobuf, and the handles that they exchange.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <string>

#include "core/analysis/analysis.h"
#include "core/binary/conversion.h"
#include "core/document/unfolding.h"
#include "core/support/input_error.h"
#include "core/syntax/parser.h"
#include "core/syntax/wire.h"
#include "core/text/quote.h"
#include "tests/support/binary_oracle.h"
#include "tests/support/samples.h"

namespace graphdef {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

std::string Tagged(int number, wire::Type type, const std::string& value) {
  std::string bytes;
  wire::AppendNumber(number << 3 | static_cast<int>(type), wire::Type::kVarint, bytes);
  if (type == wire::Type::kDelimited) wire::AppendNumber(value.size(), wire::Type::kVarint, bytes);
  return bytes + value;
}

// Writes messages as no serializer would: fields in any order, repeated, unknown or at their
// default.
class RandomWriter {
 public:
  std::string Message(const MessageInfo& type, int depth) {
    std::string bytes;
    for (int count = depth > 0 && !type.fields.empty() ? Below(5) : 0; count > 0; --count) {
      bytes += OneIn(40) ? UnknownField() : Value(type.fields[Below(type.fields.size())], depth);
    }
    return bytes;
  }

  std::string Damaged(std::string bytes) {
    if (!bytes.empty()) bytes[Below(bytes.size())] = static_cast<char>(random_());
    return bytes;
  }

 private:
  int Below(size_t limit) { return static_cast<int>(random_() % limit); }
  bool OneIn(int count) { return Below(count) == 0; }

  std::string UnknownField() {
    std::string field = Tagged(90, wire::Type::kVarint, "\x01");
    if (OneIn(2)) return field;
    return Tagged(91, wire::Type::kGroupStart, field) + Tagged(91, wire::Type::kGroupEnd, "");
  }

  std::string Number(wire::Type type) {
    constexpr uint64_t kSpecial[] = {0, 1, 0x80000000, 0x7fc00001, 0x3dcccccd, UINT64_MAX};
    std::string bytes;
    wire::AppendNumber(OneIn(3) ? kSpecial[Below(std::size(kSpecial))] : random_() >> Below(64),
                       type, bytes);
    return bytes;
  }

  std::string Value(const FieldInfo& field, int depth) {
    const wire::Type type = wire::TypeOf(field);
    if (field.message != nullptr) {
      return Tagged(field.number, type, Message(*field.message, depth - 1));
    }
    const int count = OneIn(10) ? 1100 : Below(3);
    std::string bytes;
    if (field.is_string()) {
      const bool is_text = field.type == FieldType::kString;
      for (int i = 0; i < count; ++i) bytes += static_cast<char>(Below(is_text ? 128 : 256));
    } else if (field.repeated && !OneIn(3)) {
      for (int i = 0; i < count; ++i) bytes += Number(type);
    } else {
      return Tagged(field.number, type, Number(type));
    }
    return Tagged(field.number, wire::Type::kDelimited, bytes);
  }

  std::mt19937_64 random_;
};

TEST(Wire, MergesThePartsOfAMessageThatOccursTwice) {
  const std::string shape =
      Tagged(2, wire::Type::kDelimited, Tagged(2, wire::Type::kDelimited, "\x08\x07"));
  EXPECT_EQ(BinaryToText(shape + shape, *FindMessage("TensorProto")).text,
            "tensor_shape {\n  dim {\n    size: 7\n  }\n  dim {\n    size: 7\n  }\n}\n");
}

TEST(Wire, AgreesWithProtobufOnRandomMessages) {
  RandomWriter writer;
  for (const char* name : {"TensorProto", "AttrValue", "NodeDef", "FunctionDef", "MetaGraphDef",
                           "GraphDebugInfo", "StructuredValue"}) {
    const MessageInfo& type = *FindMessage(name);
    for (int i = 0; i < 200; ++i) {
      const std::string intact = writer.Message(type, 5);
      for (const std::string& bytes : {intact, writer.Damaged(intact)}) {
        ASSERT_EQ(testing::DisagreementWithProtobuf(bytes, type), "")
            << name << ' ' << StringLiteral(bytes);
      }
    }
  }
}

TEST(Wire, EncodesEverySpellingAsProtobufParsesIt) {
  for (const std::string& text : testing::Samples()) {
    const MessageInfo* type = RootMessage(Analysis(text).document().kind());
    if (type == nullptr) continue;
    EXPECT_EQ(BinaryToText(TextToBinary(text, *type), *type).text,
              BinaryToText(testing::EncodeWithProtobuf(text, *type), *type).text);
  }
  std::string lists;
  for (int i = 0; i < 200; ++i) lists += "float_val: - # one\n 1.5f; float_val: [inf, -2] ";
  for (int i = 0; i < 300; ++i) lists += "bool_val: [t, False], ";
  for (int i = 0; i < 300; ++i) lists += "int_val: [0x10, -010] int_val: 3 ";
  const MessageInfo& tensor = *FindMessage("TensorProto");
  EXPECT_EQ(TextToBinary(lists, tensor), testing::EncodeWithProtobuf(lists, tensor));

  const MessageInfo& any = *FindMessage("google.protobuf.Any");
  for (const std::string fields : {"", "name: 'a' op: 'b'"}) {
    const std::string text = "[type.googleapis.com / tensorflow.NodeDef] {" + fields + "}";
    EXPECT_EQ(TextToBinary(text, any), testing::EncodeWithProtobuf(text, any));
  }
}

// Counts the bytes that are read, and can pretend that its file has changed.
class WatchedSource : public MemorySource {
 public:
  using MemorySource::MemorySource;

  void Read(uint64_t offset, std::span<char> out) const override {
    if (has_changed) throw InputError("the file changed");
    bytes_read += out.size();
    MemorySource::Read(offset, out);
  }

  bool has_changed = false;
  mutable size_t bytes_read = 0;
};

class Handles : public ::testing::Test {
 protected:
  static constexpr size_t kTensorSize = 200'000;

  static std::string ConstText(std::string_view dtype, size_t count, char filler) {
    return "node { name: 'c" + std::to_string(count) +
           "' op: 'Const' attr { key: 'dtype' value { type: " + std::string(dtype) +
           " } } attr { key: 'value' value { tensor { dtype: " + std::string(dtype) +
           " tensor_shape { dim { size: " + std::to_string(count) +
           " } } tensor_content: " + StringLiteral(std::string(kTensorSize, filler)) + " } } } }\n";
  }

  std::vector<Finding> FindingsIn(const std::string& text) const {
    Analysis analysis(text, {.kind = FileKind::kGraph, .binary = source_});
    analysis.RunPendingPasses();
    return analysis.Diagnose().findings;
  }

  std::string Replaced(std::string_view old_text, std::string_view new_text) const {
    return std::string(text_).replace(text_.find(old_text), old_text.size(), new_text);
  }

  const MessageInfo& graph_ = *RootMessage(FileKind::kGraph);
  const std::shared_ptr<WatchedSource> source_ = std::make_shared<WatchedSource>(
      TextToBinary(ConstText("DT_FLOAT", kTensorSize / 4, 'a'), graph_));
  const std::string text_ = PrintBinary(*source_, graph_, Folding::kHandles).text;
};

TEST_F(Handles, LeaveTheWeightsUnread) {
  EXPECT_THAT(text_, HasSubstr("tensor_content: folded_200000_bytes_at_"));
  EXPECT_TRUE(FindingsIn(text_).empty());
  EXPECT_LT(source_->bytes_read, kTensorSize / 10);
}

TEST_F(Handles, GiveTheirBytesAndAHashOfThem) {
  const Tree tree = ParseMessage(text_, &graph_, source_.get());
  const Field tensor =
      tree.root().Child("node").Entry("attr", "value").Child("value").Child("tensor");
  const Field content = tensor.Child("tensor_content");
  std::string bytes(kTensorSize, 'a');
  EXPECT_EQ(content.String(), bytes);
  const auto hash_of = [](const MemorySource& source) {
    return Handle{&source, 0, kTensorSize}.Hash();
  };
  EXPECT_EQ(content.handle()->Hash(), hash_of(MemorySource(bytes)));
  bytes.back() = 'b';
  EXPECT_NE(content.handle()->Hash(), hash_of(MemorySource(bytes)));
}

TEST_F(Handles, AreRefusedIfEditedOrMovedToAnotherField) {
  for (const std::string& text :
       {Replaced("_200000_", "_100000_"), Replaced("_at_", "_at_1"), Replaced("_at_", "_at_0"),
        Replaced("_bytes", ""), Replaced("tensor_content", "string_val"),
        Replaced("tensor_content", "unknown_fields")}) {
    EXPECT_THAT(FindingsIn(text).at(0).message, HasSubstr("stands for no data of this file"));
    EXPECT_THAT([&] { EncodeText(text, graph_, source_.get()); },
                ThrowsMessage<InputError>(HasSubstr("stands for no data of this file")));
    EXPECT_THROW(Unfold(text, source_.get()), InputError);
  }
  EXPECT_THROW(EncodeText(Replaced("folded_", "olded_"), graph_, source_.get()), InputError);
}

TEST_F(Handles, AreRefusedWithAnotherFileOfTheSameLayout) {
  const MemorySource other(TextToBinary(ConstText("DT_FLOAT", kTensorSize / 4, 'b'), graph_));
  EXPECT_THROW(EncodeText(text_, graph_, &other), InputError);
}

TEST_F(Handles, MayBeCopiedToAnotherNode) {
  const std::string twice = text_ + Replaced("c50000", "copy");
  std::string bytes;
  EncodeText(twice, graph_, source_.get()).CopyTo([&](std::string_view piece) { bytes += piece; });
  EXPECT_EQ(bytes, TextToBinary(Unfold(twice, source_.get()), graph_));
  EXPECT_GT(bytes.size(), 2 * kTensorSize);
}

TEST_F(Handles, OfAChangedFileStopWritingButNotChecking) {
  source_->has_changed = true;
  std::string bools = Replaced("size: 50000", "size: 200000");
  for (size_t at; (at = bools.find("DT_FLOAT")) != std::string::npos;)
    bools.replace(at, 8, "DT_BOOL");
  EXPECT_TRUE(FindingsIn(bools).empty());
  EXPECT_THROW(EncodeText(text_, graph_, source_.get()).CopyTo([](std::string_view) {}),
               InputError);
  source_->has_changed = false;
  EXPECT_THAT(FindingsIn(bools).at(0).message, HasSubstr("must be 0 or 1"));
}

}  // namespace
}  // namespace graphdef
