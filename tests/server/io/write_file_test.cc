#include "server/io/write_file.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <iterator>
#include <string>

#include "core/support/input_error.h"
#include "server/io/descriptor.h"

namespace graphdef {
namespace {

namespace fs = std::filesystem;

class WriteFileTest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(mkdtemp(folder_.data()), nullptr);
    ASSERT_TRUE(WriteFile(path(), ContentOf("0123456789")).empty());
  }
  void TearDown() override { fs::remove_all(folder_); }

  std::string path() const { return folder_ + "/model.pb"; }
  auto file_count() const { return std::distance(fs::directory_iterator(folder_), {}); }

  // Returns content that consists of `size` bytes from offset 2 of the old file, in brackets.
  FileContent Excerpt(uint64_t size) const {
    return [this, size](const FileWriter& writer) {
      const Descriptor old(open(path().c_str(), O_RDONLY));
      writer.Write("[");
      writer.Copy(old.get(), 2, size);
      writer.Write("]");
    };
  }

 private:
  std::string folder_ = testing::TempDir() + "write_file_XXXXXX";
};

TEST_F(WriteFileTest, CopiesFromTheFileThatItReplaces) {
  EXPECT_TRUE(RewriteFile(path(), StampOf(path()), Excerpt(3)).empty());
  EXPECT_EQ(ReadFile(path()), "[234]");
}

TEST_F(WriteFileTest, CopiesIntoAPipe) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const Descriptor reader(ends[0]);
  {
    const Descriptor writer(ends[1]);
    EXPECT_TRUE(WriteFile("/dev/fd/" + std::to_string(writer.get()), Excerpt(3)).empty());
  }
  std::array<char, 10> received{};
  EXPECT_EQ(read(reader.get(), received.data(), received.size()), 5);
  EXPECT_STREQ(received.data(), "[234]");
}

TEST_F(WriteFileTest, ACopyBeyondTheEndLeavesEverythingAsItWas) {
  EXPECT_THROW((void)WriteFile(path(), Excerpt(9)), InputError);
  EXPECT_EQ(ReadFile(path()), "0123456789");
  EXPECT_EQ(file_count(), 1);
}

}  // namespace
}  // namespace graphdef
