// A large file gives the same result on any number of cores.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "core/binary/printer.h"
#include "core/support/input_error.h"
#include "core/support/parallel.h"
#include "tests/support/binary_oracle.h"
#include "tests/support/oracles.h"
#include "tests/support/samples.h"

namespace graphdef::testing {
namespace {

std::string Nodes(std::string_view field, std::string_view indent, int count) {
  std::string text;
  for (int n = 0; n < count; ++n) {
    text += fmt::format(
        "{0}{1} {{\n{0}  name: '{2}{3}'\n{0}  op: 'NoOp'\n{0}  input: '^{2}{4}'\n"
        "{0}  attr {{ key: '_a' value {{ i: {5} }} }}\n{0}}}\n",
        indent, field, std::string(180, 'n'), n, n + 1, n % 7);
  }
  return text;
}

std::string LargeGraph() { return Nodes("node", "", 1300); }

std::string LargeLibrary() {
  std::string text = Nodes("node", "", 100) + "library {\n";
  for (int f = 0; f < 24; ++f) {
    text += fmt::format("  function {{\n    signature {{ name: 'f{}' }}\n{}", f,
                        Nodes("node_def", "    ", f == 9 ? 400 : 30));
    text += "    node_def: [{ name: 'x' op: 'NoOp' }, { name: 'y' op: 'f0' }]\n  }\n";
  }
  return text + "}\n";
}

class Threads : public ::testing::Test {
 protected:
  ~Threads() override { SetSpareCores(CoreCount() - 1); }

  template <typename Work>
  static void ExpectSameOnAnyCores(const Work& work) {
    SetSpareCores(0);
    const std::string alone = work();
    SetSpareCores(3);
    EXPECT_TRUE(work() == alone) << alone.substr(0, 1000);
  }

  // The findings, and for each block the containers around it.
  static std::string Describe(const std::string& text) {
    Analysis analysis(text);
    std::string description = Snapshot(analysis);
    for (const Block* block : analysis.document().blocks()) {
      for (const Container* open = block->after; open->opener != nullptr; open = open->outer())
        description += fmt::format("{} ", open->opener->index);
    }
    return description;
  }

  std::mt19937 random_{1};
};

TEST_F(Threads, DamagedTextsAreLoadedAlike) {
  for (std::string text : {LargeGraph(), LargeLibrary()}) {
    ASSERT_TRUE(IsWorthAThread(text.size()));
    for (int round = 0; round < 3; ++round) {
      ExpectSameOnAnyCores([&] { return Describe(text); });
      for (int edit = 0; edit < 10; ++edit) text = ApplyEdits(text, {RandomEdit(text, random_)});
    }
  }
}

TEST_F(Threads, NodesInsideAnotherFieldAreNotTakenForBlocks) {
  const std::string text = Nodes("node", "", 200) + "/*\n" + Nodes("node", "", 500) +
                           "*/\nunknown {\n" + Nodes("item", "", 500) + "}\n" +
                           Nodes("node", "", 200);
  ExpectSameOnAnyCores([&] { return Describe(text); });
}

TEST_F(Threads, OnlyTheFirstUnknownNamesGetSuggestions) {
  std::string text = LargeGraph();
  for (size_t at = 0; (at = text.find("'^n", at)) != std::string::npos;) text[at + 2] = 'm';
  ExpectSameOnAnyCores([&] { return Describe(text); });
}

TEST_F(Threads, BinaryFilesArePrintedAlike) {
  const MessageInfo& type = *RootMessage(FileKind::kGraph);
  std::string bytes = EncodeWithProtobuf(LargeGraph(), type);
  const std::string node_with_unknown_field = "\x0a\x02\x78\x01";
  bytes += bytes + node_with_unknown_field + bytes;
  ASSERT_TRUE(IsWorthAThread(bytes.size()));
  const auto print = [&](Folding folding) -> std::string {
    try {
      const PrintedMessage printed = PrintBinary(MemorySource(bytes), type, folding);
      return printed.loss + printed.text;
    } catch (const InputError& error) {
      return error.what();
    }
  };
  EXPECT_TRUE(print(Folding::kNone).starts_with("the unknown field 15 of NodeDef at node[2600]"));
  ExpectSameOnAnyCores([&] { return print(Folding::kNone); });
  ExpectSameOnAnyCores([&] { return print(Folding::kHandles); });
  bytes[bytes.find("nnn", bytes.size() / 2)] = '\xff';
  EXPECT_TRUE(print(Folding::kNone).ends_with("is not UTF-8)"));
  ExpectSameOnAnyCores([&] { return print(Folding::kNone); });
}

}  // namespace
}  // namespace graphdef::testing
