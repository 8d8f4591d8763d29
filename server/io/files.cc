#include "server/io/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "core/document/document.h"
#include "core/support/input_error.h"
#include "core/support/large_pages.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

namespace fs = std::filesystem;

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  int get() const { return number_; }

 private:
  int number_;
};

[[noreturn]] void Fail(std::string_view action, const std::string& path, int error) {
  throw InputError(fmt::format("{}: cannot {} it: {}", PrintablePath(path), action,
                               std::generic_category().message(error)));
}

void RefuseIfTooLarge(const std::string& path, size_t size) {
  if (size <= kMaxDocumentSize) return;
  throw InputError(AboutFile(path, "it is larger than the limit of 2 GiB"));
}

bool WriteAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(count);
  }
  return true;
}

// Resolves symlinks. Unlike fs::canonical, it also follows a link whose target does not exist yet.
fs::path FollowLinks(fs::path path) {
  constexpr int kMaxLinks = 40;
  for (int i = 0; i < kMaxLinks; ++i) {
    std::error_code error;
    const fs::path target = fs::read_symlink(path, error);
    if (error) break;
    path = path.parent_path() / target;
  }
  return path;
}

void Replace(const std::string& path, std::string_view bytes, const struct stat* old) {
  static std::atomic<int> serial = 0;
  const fs::path target = FollowLinks(path);
  const fs::path draft =
      target.parent_path() / fmt::format(".graphdef-ls-{}-{}.tmp", getpid(), serial++);
  const Descriptor file(
      open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old != nullptr ? 0600 : 0666));
  if (file.get() < 0) Fail("write", path, errno);
  if (old != nullptr) {
    // Try to keep the file's owner. Only root may change an owner, so a failure is ignored.
    [[maybe_unused]] const int ignored = fchown(file.get(), old->st_uid, old->st_gid);
  }
  if ((old != nullptr && fchmod(file.get(), old->st_mode & 07777) != 0) ||
      !WriteAll(file.get(), bytes) || fsync(file.get()) != 0 ||
      rename(draft.c_str(), target.c_str()) != 0) {
    const int error = errno;
    unlink(draft.c_str());
    Fail("write", path, error);
  }
}

}  // namespace

std::string PrintablePath(std::string_view path) {
  constexpr size_t kLongestPath = 4096;
  return Printable(path, kLongestPath);
}

std::string AboutFile(std::string_view path, std::string_view message) {
  return fmt::format("{}: {}", PrintablePath(path), message);
}

FileStamp StampOf(const std::string& path) {
  std::error_code error;
  const uintmax_t size = fs::file_size(path, error);
  if (error) return {};
  return {true, size,
          static_cast<int64_t>(fs::last_write_time(path, error).time_since_epoch().count())};
}

std::string ReadFile(const std::string& path) {
  const Descriptor file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (file.get() < 0 || fstat(file.get(), &status) != 0) Fail("read", path, errno);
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
    if (count < 0 && errno != EINTR) Fail("read", path, errno);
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

void WriteFile(const std::string& path, std::string_view bytes) {
  if (path == "-") {
    std::fwrite(bytes.data(), 1, bytes.size(), stdout);
    return;
  }
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) {
    if (errno != ENOENT) Fail("write", path, errno);
    Replace(path, bytes, nullptr);
  } else if (S_ISREG(status.st_mode)) {
    if (access(path.c_str(), W_OK) != 0) Fail("write", path, errno);
    Replace(path, bytes, &status);
  } else {
    const Descriptor device(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (device.get() < 0 || !WriteAll(device.get(), bytes)) Fail("write", path, errno);
  }
}

void RewriteFile(const std::string& path, const FileStamp& read, std::string_view bytes) {
  if (!read.is_regular) throw InputError(AboutFile(path, "not written: it is not a regular file"));
  const FileStamp now = StampOf(path);
  if (now == read) return WriteFile(path, bytes);
  // The change may be our own, if this run already wrote the same file through a link.
  if (now.is_regular && ReadFile(path) == bytes) return;
  throw InputError(AboutFile(path, "not written: it was changed or removed after it was read"));
}

}  // namespace graphdef
