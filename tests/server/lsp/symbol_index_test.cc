#include "server/lsp/symbol_index.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace graphdef {
namespace {

class SymbolIndexTest : public ::testing::Test {
 protected:
  void SetUp() override { std::filesystem::create_directories(root_ + "/deep"); }
  void TearDown() override { std::filesystem::remove_all(root_); }

  void Write(const std::string& name, const std::string& bytes) const {
    std::ofstream(root_ + "/" + name) << bytes;
  }
  void WriteNodes(const std::string& name, const std::string& node, int count = 1) const {
    std::string text;
    while (count-- > 0) text += "node { name: '" + node + "' }\n";
    Write(name, text);
  }

  // Updates the index, and returns the first letter of each name in it.
  std::string Letters(SymbolIndex& index, const Interrupt& interrupt = {}) const {
    index.Update({root_}, {}, interrupt);
    std::set<char> letters;
    for (const auto& match : index.Find("", 10'000)) letters.insert(match.symbol->name.front());
    return {letters.begin(), letters.end()};
  }

  const std::string root_ = ::testing::TempDir() + "symbol_index_" + std::to_string(getpid());
};

TEST_F(SymbolIndexTest, SpreadsTheReadingOverUpdatesSmallestFirst) {
  WriteNodes("1.pbtxt", "b", 2);
  WriteNodes("2.pbtxt", "a");
  SymbolIndex index(ColumnUnit::kByte, {.text_of_update = 1});
  EXPECT_EQ(Letters(index), "a");
  EXPECT_EQ(Letters(index), "ab");
  EXPECT_EQ(index.Omissions(), "");
}

TEST_F(SymbolIndexTest, SkipsAFileWhoseTextIsTooLarge) {
  WriteNodes("small.pbtxt", "a");
  WriteNodes("large.pbtxt", "b", 20);
  // One node is 8 bytes here and over 30 as text.
  const auto binary_node = [](char name) {
    return std::string("\n\x06\n\x01") + name + "\x12\x01X";
  };
  Write("small.pb", binary_node('c'));
  std::string many;
  for (int i = 0; i < 10; ++i) many += binary_node('d');
  Write("grows.pb", many);
  SymbolIndex index(ColumnUnit::kByte, {.file_text = 100});
  EXPECT_EQ(Letters(index), "ac");
  EXPECT_TRUE(index.Omissions().ends_with("/grows.pb, " + root_ + "/large.pbtxt"))
      << index.Omissions();
}

TEST_F(SymbolIndexTest, StaysWithinItsMemory) {
  WriteNodes("small.pbtxt", "a");
  WriteNodes("large.pbtxt", "b", 100);
  SymbolIndex index(ColumnUnit::kByte, {.memory = 1000});
  EXPECT_EQ(Letters(index), "a");
  EXPECT_TRUE(index.Omissions().ends_with("large.pbtxt"));
}

TEST_F(SymbolIndexTest, VisitsTheNearestEntriesOfALargeTree) {
  WriteNodes("near.pbtxt", "a");
  WriteNodes("deep/far.pbtxt", "b");
  SymbolIndex index(ColumnUnit::kByte, {.folder_entries = 2});
  EXPECT_EQ(Letters(index), "a");
  EXPECT_NE(index.Omissions().find("first 2 files"), std::string::npos);
}

TEST_F(SymbolIndexTest, CanBeCancelledAndGoesOn) {
  WriteNodes("small.pbtxt", "a");
  WriteNodes("large.pbtxt", "b", 2000);
  SymbolIndex index(ColumnUnit::kByte, {});
  EXPECT_THROW(Letters(index, Interrupt([] { return true; })), Interrupted);
  EXPECT_EQ(index.Find("", 10).size(), 1U);
  EXPECT_EQ(Letters(index), "ab");
}

}  // namespace
}  // namespace graphdef
