#include "server/io/write_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <charconv>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <optional>
#include <system_error>
#include <thread>

#include "core/binary/event_file.h"
#include "core/support/input_error.h"
#include "server/io/descriptor.h"
#include "server/io/file_metadata.h"
#include "server/io/interruption.h"

namespace graphdef {
namespace {

namespace fs = std::filesystem;

// Large writes are split into steps of this size, so that an interruption is noticed soon.
constexpr size_t kWriteStep = 8 << 20;

[[noreturn]] void RefuseToWrite(std::string_view path, std::string_view reason) {
  throw InputError(AboutFile(path, fmt::format("not written: {}", reason)));
}

[[noreturn]] void FailToWrite(std::string_view path, int error) {
  if (path == "-") throw InputError("cannot write to stdout");
  ThrowFileError("write", path, error);
}

void StopIfInterrupted(std::string_view path) {
  if (IsInterrupted()) RefuseToWrite(path, "the program was interrupted");
}

// Returns `path`, followed by each path that its symlinks lead to. Unlike fs::canonical, this also
// follows a link whose target does not exist yet.
std::vector<fs::path> LinkChain(const fs::path& path) {
  constexpr size_t kMaxLinks = 40;
  std::vector<fs::path> chain = {path};
  while (chain.size() <= kMaxLinks) {
    std::error_code error;
    const fs::path target = fs::read_symlink(chain.back(), error);
    if (error) break;
    chain.push_back(chain.back().parent_path() / target);
  }
  return chain;
}

// Returns the descriptor that a path such as /dev/stdout or /dev/fd/3 stands for. The file behind
// it must not be replaced or reopened, because the shell may have opened it for appending.
std::optional<int> DescriptorNamedBy(const std::string& path) {
  if (path == "-") return STDOUT_FILENO;
  for (const fs::path& link : LinkChain(path)) {
    const std::string name = link.filename();
    int number = 0;
    const char* end = name.data() + name.size();
    if (name.empty() || std::from_chars(name.data(), end, number).ptr != end) continue;
    std::error_code error;
    if (fs::equivalent(link.parent_path(), "/dev/fd", error)) return number;
  }
  return std::nullopt;
}

// Returns true for a path such as /proc/1/fd/1, which names a file that another process has open.
bool IsInProc(const std::string& path) {
  return std::ranges::any_of(LinkChain(path), [](const fs::path& link) {
    return link.native().starts_with("/proc/") && link.parent_path().filename() == "fd";
  });
}

// A new file beside `target`, which is removed again unless it is renamed.
class Replacement {
 public:
  Replacement(const std::string& shown_path, const fs::path& target, mode_t mode)
      : file_(Create(shown_path, target, mode)) {}
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement() {
    if (!path_.empty()) unlink(path_.c_str());
  }

  int descriptor() const { return file_.get(); }
  const fs::path& path() const { return path_; }

  bool RenameTo(const fs::path& target) {
    if (rename(path_.c_str(), target.c_str()) != 0) return false;
    path_.clear();
    return true;
  }

 private:
  int Create(const std::string& shown_path, const fs::path& target, mode_t mode) {
    static std::atomic<int> serial = 0;
    StopIfInterrupted(shown_path);
    // The name may be taken, because processes in different containers can have the same ID.
    for (;;) {
      path_ = target.parent_path() / fmt::format(".graphdef-ls-{}-{}.tmp", getpid(), serial++);
      const int file = open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
      if (file >= 0) return file;
      if (errno != EEXIST) FailToWrite(shown_path, errno);
    }
  }

  DeferredInterruption deferral_;  // declared first, so that it outlives the file
  fs::path path_;
  Descriptor file_;
};

// Takes an advisory lock, which lasts until `file` is closed. On a file system without locks, the
// write goes ahead unlocked.
void Lock(const Descriptor& file, const std::string& path) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(3);
  while (flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    StopIfInterrupted(path);
    if (std::chrono::steady_clock::now() > deadline) {
      RefuseToWrite(path, "another program holds a lock on it; try again when that has finished");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

bool IsUnchanged(const FileStamp& read, FileStamp now) {
  // Replacing another hard link to the file changes its status, but not its content.
  if (now.links != read.links) {
    now.links = read.links;
    now.status_changed = read.status_changed;
  }
  return now == read;
}

bool HaveSameContent(const fs::path& a, const fs::path& b) {
  const FileStamp stamp = StampOf(b);
  if (!stamp.is_regular || StampOf(a).size != stamp.size) return false;
  std::ifstream first(a, std::ios::binary);
  std::ifstream second(b, std::ios::binary);
  using Bytes = std::istreambuf_iterator<char>;
  return first && second && std::equal(Bytes(first), Bytes(), Bytes(second), Bytes());
}

// Creates or replaces a regular file. If `read` is not null, the file must still match it.
WriteWarnings Replace(const std::string& path, const FileStamp* read, const FileContent& content) {
  const fs::path target = LinkChain(path).back();
  struct stat old {};
  const bool exists = stat(target.c_str(), &old) == 0;
  if (exists ? access(target.c_str(), W_OK) != 0 : errno != ENOENT) FailToWrite(path, errno);

  Replacement replacement(path, target, exists ? S_IRUSR | S_IWUSR : DEFFILEMODE);
  content(FileWriter(replacement.descriptor(), path));
  WriteWarnings warnings;
  if (exists) warnings = CopyMetadata(target, old, replacement.descriptor());
  if (fsync(replacement.descriptor()) != 0) FailToWrite(path, errno);

  // The lock keeps two runs from both passing the check before either has renamed its file.
  const Descriptor locked(open(target.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  Lock(locked, path);
  StopIfInterrupted(path);
  if (read != nullptr && !IsUnchanged(*read, StampOf(path))) {
    // The change may be this same one, if the run reached the file under two names.
    if (HaveSameContent(replacement.path(), target)) return {};
    RefuseToWrite(path, "it was changed or removed after it was read");
  }
  if (!replacement.RenameTo(target)) FailToWrite(path, errno);
  for (std::string& warning : warnings) warning = AboutFile(path, warning);
  return warnings;
}

}  // namespace

void FileWriter::Write(std::string_view bytes) const {
  while (!bytes.empty()) {
    StopIfInterrupted(path_);
    const ssize_t count = write(descriptor_, bytes.data(), std::min(bytes.size(), kWriteStep));
    if (count < 0 && errno != EINTR) FailToWrite(path_, errno);
    if (count > 0) bytes.remove_prefix(count);
  }
}

void FileWriter::Copy(int source, uint64_t offset, uint64_t size) const {
  std::string buffer;
  for (const uint64_t end = offset + size; offset < end;) {
    StopIfInterrupted(path_);
    const size_t step = std::min<uint64_t>(end - offset, kWriteStep);
    auto from = static_cast<off_t>(offset);
    ssize_t count = copy_file_range(source, &from, descriptor_, nullptr, step, 0);
    if (count < 0) {
      // The kernel does not copy to a pipe or to another file system.
      buffer.resize(step);
      count = pread(source, buffer.data(), step, static_cast<off_t>(offset));
      if (count < 0) FailToWrite(path_, errno);
      Write({buffer.data(), static_cast<size_t>(count)});
    }
    if (count == 0) RefuseToWrite(path_, "the input was cut short after it was read");
    offset += count;
  }
}

FileContent ContentOf(std::string_view bytes) {
  return [bytes](const FileWriter& writer) { writer.Write(bytes); };
}

WriteWarnings WriteFile(const std::string& path, const FileContent& content) {
  if (const std::optional<int> descriptor = DescriptorNamedBy(path)) {
    std::fflush(stdout);
    content(FileWriter(*descriptor, path));
    return {};
  }
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || (S_ISREG(status.st_mode) && !IsInProc(path))) {
    return Replace(path, nullptr, content);
  }
  const int append = S_ISREG(status.st_mode) ? O_APPEND : 0;
  const Descriptor device(open(path.c_str(), O_WRONLY | O_CLOEXEC | append));
  if (device.get() < 0) FailToWrite(path, errno);
  content(FileWriter(device.get(), path));
  return {};
}

WriteWarnings RewriteFile(const std::string& path, const FileStamp& read,
                          const FileContent& content) {
  if (!read.is_regular) RefuseToWrite(path, "it is not a regular file");
  constexpr size_t kBytesThatShowEvents = 64;
  if (IsEventFile(PeekAtFile(path, kBytesThatShowEvents))) {
    RefuseToWrite(path,
                  "it is a TensorBoard event file, whose other events would be lost; write the "
                  "graph to another file");
  }
  return Replace(path, &read, content);
}

bool WouldReplace(const std::string& output, const std::string& input) {
  if (DescriptorNamedBy(output)) return false;
  std::error_code error;
  if (fs::exists(output, error) && !fs::is_regular_file(output, error)) return false;
  // Paths are compared, not inodes: replacing one hard link leaves the others as they are.
  const auto resolved = [&](const std::string& path) {
    return fs::weakly_canonical(fs::absolute(path, error), error);
  };
  const fs::path target = resolved(output);
  return !target.empty() && target == resolved(input == "-" ? "/dev/stdin" : input);
}

}  // namespace graphdef
