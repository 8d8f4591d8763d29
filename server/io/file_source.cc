#include "server/io/file_source.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <functional>
#include <system_error>

#include "core/support/input_error.h"

namespace graphdef {
namespace {

[[noreturn]] void ThrowReadError(int error) {
  throw InputError("cannot read it: " + std::generic_category().message(error));
}

bool HasSameContents(const FileStamp& before, const FileStamp& now) {
  // Removing a file, replacing it or changing its permissions advances its status time, but leaves
  // its contents alone.
  return now.size == before.size && now.modified == before.modified &&
         (now.status_changed == before.status_changed || now.links != before.links ||
          now.mode != before.mode);
}

}  // namespace

FileSource::FileSource(const std::string& path) : file_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (file_.get() < 0) ThrowReadError(errno);
  stamp_ = StampOf(file_);
  identity_ = std::hash<std::string>()(fmt::format("{} {} {} {}", stamp_.inode, stamp_.size,
                                                   stamp_.modified, stamp_.status_changed));
}

void FileSource::Read(uint64_t offset, std::span<char> out) const {
  while (!out.empty()) {
    const ssize_t count = pread(file_.get(), out.data(), out.size(), static_cast<off_t>(offset));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) ThrowReadError(errno);
    if (count < 0) continue;
    offset += count;
    out = out.subspan(count);
  }
  // A write updates the stamp before the contents, so checking last catches one during the read.
  if (!out.empty() || !HasSameContents(stamp_, StampOf(file_))) {
    throw InputError("the binary file changed on disk after it was opened; open it again");
  }
}

}  // namespace graphdef
