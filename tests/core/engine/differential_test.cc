// Protobuf's own parser is the oracle for ours.
#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>
#include <google/protobuf/stubs/common.h>
#include <gtest/gtest.h>

#include "core/syntax/lexer.h"
#include "core/syntax/literal.h"
#include "core/text/quote.h"
#include "tests/support/fixture.h"
#include "tests/support/oracles.h"
#include "tests/support/samples.h"

namespace graphdef::testing {
namespace {

// We follow TensorFlow's protobuf, and later ones allow more in the type URL of an Any.
bool OracleDiffers(const std::string& text) {
  return GOOGLE_PROTOBUF_VERSION >= 4022000 && text.find("any_info") != std::string::npos &&
         text.find("[type.googleapis.com/tensorflow.VersionDef]") == std::string::npos;
}

TEST(Differential, WeRefuseExactlyWhatProtobufRefuses) {
  std::mt19937 random(::testing::UnitTest::GetInstance()->random_seed() *
                      ::testing::GTEST_FLAG(shuffle));
  int accepted = 0;
  int refused = 0;
  for (const std::string& sample : Samples()) {
    const FileKind kind = Analysis(sample).document().kind();
    ASSERT_NE(ParseWithProtobuf(sample, RootMessage(kind)->full_name), nullptr) << sample;
    for (int round = 0; round < 1000; ++round) {
      std::string text = ApplyEdits(sample, {RandomEdit(sample, random)});
      if (round % 4 == 0) text = ApplyEdits(text, {RandomEdit(text, random)});
      if (OracleDiffers(text)) continue;
      ::testing::internal::CaptureStderr();
      const bool refuses = ParseWithProtobuf(text, RootMessage(kind)->full_name) == nullptr;
      ::testing::internal::GetCapturedStderr();
      Analysis analysis(text, {.kind = kind, .fixes = false});
      ASSERT_EQ(HasFormatError(analysis), refuses) << text << "\n---\n"
                                                   << Findings(text, {.kind = kind});
      ++(refuses ? refused : accepted);
    }
  }
  EXPECT_GT(accepted, 2000);
  EXPECT_GT(refused, 2000);
}

// Long literals take the vector path, whose chunks must not miscount an escape that they cut.
TEST(Differential, LongStringsDecodeAsInProtobuf) {
  constexpr std::string_view kParts[] = {"\\\\", "\\\\", "\\\"", "\\0",  "\\17", "\\377",   "\\n",
                                         "7",    "a",    "'",    "\\x4", "\\a",  "\\u00e9", "é"};
  std::mt19937 random(2);
  for (int round = 0; round < 2000; ++round) {
    std::string literal = "\"";
    const size_t variety = round % 2 == 0 ? 10 : std::size(kParts);
    for (size_t count = random() % 300; count > 0; --count) literal += kParts[random() % variety];
    literal += '"';
    const auto tensor = ParseWithProtobuf("tensor_content: " + literal, "tensorflow.TensorProto");
    ASSERT_NE(tensor, nullptr) << literal;
    const std::string expected = tensor->GetReflection()->GetString(
        *tensor, tensor->GetDescriptor()->FindFieldByName("tensor_content"));
    const std::string padded = literal + std::string(100, ' ');
    const Token token = Lexer(padded).Next();
    ASSERT_EQ(token.span.size(), literal.size()) << literal;
    ASSERT_EQ(token.decoded_size, expected.size()) << literal;
    ASSERT_EQ(DecodeString(literal), expected) << literal;
    ASSERT_EQ(DecodeString(StringLiteral(expected)), expected);
  }
}

}  // namespace
}  // namespace graphdef::testing
