#include "server/io/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <fstream>
#include <system_error>

#include "core/document/document.h"
#include "core/support/input_error.h"
#include "core/support/large_pages.h"
#include "core/text/quote.h"
#include "server/io/descriptor.h"

namespace graphdef {
namespace {

int64_t Nanoseconds(const timespec& time) {
  // Unsigned arithmetic wraps around for a date centuries away, which still tells dates apart.
  return static_cast<int64_t>(static_cast<uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec);
}

FileStamp StampFromStatus(const struct stat& status) {
  if (!S_ISREG(status.st_mode)) return {};
  return {.is_regular = true,
          .size = static_cast<uint64_t>(status.st_size),
          .modified = Nanoseconds(status.st_mtim),
          .status_changed = Nanoseconds(status.st_ctim),
          .inode = status.st_ino,
          .links = status.st_nlink,
          .mode = status.st_mode};
}

void RefuseIfTooLarge(const std::string& path, size_t size) {
  if (size <= kMaxDocumentSize) return;
  throw InputError(AboutFile(path, "it is larger than the limit of 2 GiB"));
}

}  // namespace

std::string PrintablePath(std::string_view path) {
  constexpr size_t kLongestPath = 4096;
  return Printable(path, kLongestPath);
}

std::string AboutFile(std::string_view path, std::string_view message) {
  return fmt::format("{}: {}", PrintablePath(path), message);
}

void ThrowFileError(std::string_view action, std::string_view path, int error) {
  throw InputError(AboutFile(
      path, fmt::format("cannot {} it: {}", action, std::generic_category().message(error))));
}

FileStamp StampOf(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 ? StampFromStatus(status) : FileStamp();
}

FileStamp StampOf(const Descriptor& file) {
  struct stat status {};
  return fstat(file.get(), &status) == 0 ? StampFromStatus(status) : FileStamp();
}

std::string ReadFile(const std::string& path) {
  const Descriptor file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (file.get() < 0 || fstat(file.get(), &status) != 0) ThrowFileError("read", path, errno);
  RefuseIfTooLarge(path, status.st_size);

  std::string bytes;
  // The extra byte lets the last read detect the end of the file without reallocating.
  bytes.reserve(status.st_size + 1);
  AskForLargePages(bytes.data(), bytes.capacity());
  // Grow the string in small steps: resize zeroes the new bytes, and a small step is still in the
  // CPU cache when read() overwrites it.
  constexpr size_t kStep = 256 << 10;
  for (size_t size = 0;;) {
    if (size == bytes.size()) {
      const size_t room = bytes.capacity() - size;
      bytes.resize(size + (room == 0 ? kStep : std::min(room, kStep)));
    }
    const ssize_t count = read(file.get(), bytes.data() + size, bytes.size() - size);
    if (count < 0 && errno != EINTR) ThrowFileError("read", path, errno);
    if (count == 0) {
      bytes.resize(size);
      return bytes;
    }
    if (count > 0) size += count;
    RefuseIfTooLarge(path, size);
  }
}

std::string PeekAtFile(const std::string& path, size_t count) {
  std::string bytes(std::min<uint64_t>(StampOf(path).size, count), '\0');
  if (bytes.empty()) return bytes;
  return std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes)) ? bytes : "";
}

}  // namespace graphdef
