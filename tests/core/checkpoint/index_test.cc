#include "core/checkpoint/index.h"

#include <gtest/gtest.h>

#include "core/checkpoint/crc32c.h"
#include "core/support/input_error.h"
#include "tests/support/folders.h"

namespace graphdef::testing {
namespace {

using namespace std::string_literals;

const TableEntry kHeader = {"", "\x08\x01"};
const TableEntry kScalar = {"step", "\x08\x01\x28\x04"};  // a float of 4 bytes

TEST(Crc32c, HasThePublishedCheckValueHoweverTheBytesAreSplit) {
  const std::string_view digits = "123456789";
  for (size_t split = 0; split <= digits.size(); ++split) {
    EXPECT_EQ(Crc32c(digits.substr(split), Crc32c(digits.substr(0, split))), 0xe3069283);
  }
}

TEST(SliceKey, EncodesNumbersOfEachLength) {
  const auto extent = [](int64_t start, int64_t length) {
    return SliceKey("v", {{start, length}}).substr("\0v\0\1\1\1"s.size());
  };
  EXPECT_EQ(extent(0, Extent::kWhole), "\x80\x7f");
  EXPECT_EQ(extent(63, 64), "\xbf\xc0\x40");
  EXPECT_EQ(extent(8191, 8192), "\xdf\xff\xe0\x20\x00"s);
  EXPECT_EQ(extent(0, INT64_MAX), "\x80\xff\xc0\x7f\xff\xff\xff\xff\xff\xff\xff");
}

TEST(SliceSpec, MustFitItsShape) {
  EXPECT_EQ(ToString(*ParseSliceSpec("10 4 5,5:-")), "10 4 5,5:-");
  for (const char* text : {"", "10", "10 4 0,5", "10 6,5", "10 -1,2", "10 1,9223372036854775807"}) {
    EXPECT_FALSE(ParseSliceSpec(text)) << text;
  }
}

TEST(Index, ReadsABlockThatSnappyCompressed) {
  const std::string block = TableBlock({kHeader, kScalar});
  // Snappy's format is the total size and then, here, one literal.
  const std::string literal = static_cast<char>((block.size() - 1) << 2) + block;
  const std::string file = TableFile({{"z", static_cast<char>(block.size()) + literal}}, 1);
  EXPECT_NE(ParseIndex(file).Find("step"), nullptr);
  EXPECT_THROW(ParseIndex(TableFile({{"z", "\xff\xff\xff\xff\x0f" + literal}}, 1)), InputError);
}

TEST(Index, KeepsTheBlocksAroundADamagedOne) {
  const CheckpointIndex index = ParseIndex(
      TableFile({{"b", TableBlock({kHeader})}, {"m", "junk"}, {"z", TableBlock({kScalar})}}));
  EXPECT_NE(index.Find("step"), nullptr);
  for (const char* key : {"c", "m"}) EXPECT_TRUE(index.IsDamagedAt(key)) << key;
  for (const char* key : {"b", "n", "zz"}) EXPECT_FALSE(index.IsDamagedAt(key)) << key;
}

TEST(Index, RefusesKeysThatExpandOutOfProportion) {
  std::string block = TableBlock({{std::string(16'000, 'k'), ""}});
  // Each entry shares all 16,000 bytes of the previous key.
  for (int i = 0; i < 1000; ++i) block.insert(block.size() - 8, "\x80\x7d\x00\x00"s);
  EXPECT_EQ(ParseIndex(TableFile({{"a", TableBlock({kHeader})}, {"z", block}})).damaged.size(), 1);
}

TEST(Index, RefusesAFormatOfTheFuture) {
  EXPECT_THROW(ParseIndex(TableFile({{"a", TableBlock({{"", "\x1a\x02\x10\x02"}})}})), InputError);
}

}  // namespace
}  // namespace graphdef::testing
