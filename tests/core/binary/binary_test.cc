#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "core/binary/conversion.h"
#include "core/binary/recognition.h"
#include "core/binary/weights_reader.h"
#include "core/support/input_error.h"

namespace graphdef {
namespace {

using namespace std::string_literals;

std::string Encoded(std::string_view text, FileKind kind = FileKind::kGraph) {
  return TextToBinary(text, *RootMessage(kind));
}

std::string Delimited(int field, const std::string& payload) {
  return std::string{static_cast<char>(field << 3 | 2), static_cast<char>(payload.size())} +
         payload;
}

// A graph of one node, whose attr `x` has these bytes for its AttrValue.
std::string GraphWithValue(const std::string& value) {
  return Delimited(1, Delimited(1, "a") + Delimited(5, Delimited(1, "x") + Delimited(2, value)));
}

std::string RefusalOf(std::string_view text) {
  try {
    Encoded(text);
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

TEST(Conversion, KeepsEveryBitOfAwkwardValues) {
  const std::string values[] = {
      "\x25\x00\x00\x00\x80"s,                              // f: -0
      "\x25\x01\x00\x00\x00"s,                              // the smallest denormal
      "\x25\xff\xff\x7f\x7f"s,                              // the largest float
      "\x25\xff\xff\x7f\xff"s,                              // and its negative
      "\x25\x00\x00\x80\xff"s,                              // -inf
      "\x25\x00\x00\xc0\x7f"s,                              // nan
      "\x25\x00\x00\xc0\xff"s,                              // -nan
      "\x18\x00"s,                                          // i: 0, which a oneof keeps
      "\x30\x63"s,                                          // a dtype of a later TensorFlow
      Delimited(2, "\x00\xff\"\\\n\xc3\xa9"s),              // bytes
      Delimited(1, ""),                                     // an empty list
      Delimited(8, Delimited(6, "\x01\0\0\0\0\0\0\x80"s)),  // a denormal double_val
  };
  for (const std::string& value : values) {
    const std::string bytes = GraphWithValue(value);
    const PrintedMessage printed = BinaryToText(bytes, *RootMessage(FileKind::kGraph));
    EXPECT_EQ(printed.loss, "") << printed.text;
    EXPECT_EQ(Encoded(printed.text), bytes) << printed.text;
  }
}

TEST(Conversion, NamesWhatTextCannotHold) {
  const auto loss = [](const std::string& value) {
    return BinaryToText(GraphWithValue(value), *RootMessage(FileKind::kGraph)).loss;
  };
  EXPECT_EQ(loss("\x25\x01\x00\xc0\x7f"s), "a NaN with a payload at node[0].attr.value.f");
  EXPECT_EQ(loss("\x78\x01"), "the unknown field 15 of AttrValue at node[0].attr.value");
}

TEST(Conversion, RefusesWhatProtobufWouldNotReadBack) {
  EXPECT_EQ(RefusalOf(R"(node { name: "\377" })"),
            "line 1: a binary file cannot hold a string that is not UTF-8");
  EXPECT_TRUE(RefusalOf("node {}\nnode { nome: 1 }").starts_with("line 2: "));
}

TEST(Conversion, KeepsTheDefaultsThatDebugInfoSpellsOut) {
  const std::string bytes = Encoded("debug_info { frames_by_id { key: 1 value { line: 0 } } }");
  EXPECT_NE(BinaryToText(bytes, *RootMessage(FileKind::kGraph)).text.find("line: 0"),
            std::string::npos);
  EXPECT_NE(RefusalOf("debug_info { frames_by_id { value { line: 0 line: 1 } } }"), "");
}

TEST(Conversion, IgnoresTheOrderOfAMapAndAByteOrderMark) {
  EXPECT_EQ(
      Encoded(R"(node { attr { key: "a" value { i: 1 } } attr { key: "b" value { i: 2 } } })"),
      Encoded("\xef\xbb\xbf"
              R"(node { attr { key: "b" value { i: 2 } } attr { key: "a" value { i: 1 } } })"));
}

TEST(Recognition, TellsTheFiveKindsApart) {
  const std::string node = R"({ name: "a" op: "Identity" input: "x" })";
  const std::string function =
      R"(signature { name: "f" input_arg { name: "x" type: DT_FLOAT } } node_def )" + node;
  const std::string graph = "node " + node + " node " + node;
  const std::pair<FileKind, std::string> samples[] = {
      {FileKind::kGraph, graph},
      {FileKind::kGraph, R"(node { name: "a" op: "NoOp" })"},
      {FileKind::kGraph, "library { function { " + function + " } }"},
      {FileKind::kFunction, function},
      {FileKind::kLibrary, "function { " + function + " }"},
      {FileKind::kMetaGraph, R"(meta_info_def { tags: "serve" } graph_def { )" + graph + " }"},
      {FileKind::kMetaGraph, "graph_def { " + graph + " }"},
      {FileKind::kSavedModel, "meta_graphs { graph_def { " + graph + " } }"},
  };
  for (const auto& [kind, text] : samples) {
    const std::string bytes = Encoded(text, kind);
    const BinaryGuess guess = GuessBinaryKind(bytes).value_or(BinaryGuess{FileKind::kForeign});
    EXPECT_TRUE(HasControlBytes(bytes)) << text;
    EXPECT_EQ(guess.kind, kind) << text;
    EXPECT_FALSE(guess.truncated) << text;
  }
  const std::string whole = Encoded(graph);
  EXPECT_TRUE(GuessBinaryKind(whole.substr(0, whole.size() - 4)).value_or(BinaryGuess{}).truncated);
}

TEST(Recognition, RefusesOtherBytes) {
  for (const std::string& bytes : {"\nnode { name: \"a\" } # \x01\n"s, "\x1c\0\0\0TFL3"s,
                                   "\x08\x07\x10\x05\x18\x09\x20\x01"s, ""s}) {
    EXPECT_FALSE(GuessBinaryKind(bytes)) << bytes;
  }
}

TEST(Weights, CountsOnlyWhatOpenCvTakesForAConstant) {
  const Weights weights = ReadWeights(MemorySource(Encoded(R"(
    node { name: "w" op: "Dequantize" input: "q" input: "low:0" input: "low" }
    node { name: "late" op: "Dequantize" input: "q" input: "read" input: "low" }
    node { name: "read" op: "Identity" input: "low" }
    node { name: "low" op: "Const" attr { key: "value" value { tensor { dtype: DT_FLOAT } } } }
    node { name: "q" op: "Const" attr { key: "value" value { tensor {
      dtype: DT_QUINT8 tensor_shape { dim { size: 3 } dim { size: 4 } } } } } })")));
  EXPECT_EQ(weights.at("q").dtype, DataType::kQuint8);
  EXPECT_TRUE(weights.at("w").is_constant);
  EXPECT_EQ(weights.at("w").dtype, DataType::kFloat);
  EXPECT_EQ(weights.at("w").dims, (std::vector<int64_t>{3, 4}));
  EXPECT_FALSE(weights.at("read").is_constant);
  EXPECT_FALSE(weights.at("late").is_constant);
  EXPECT_THROW(ReadWeights(MemorySource(R"(node { name: "a" })")), InputError);
}

}  // namespace
}  // namespace graphdef
