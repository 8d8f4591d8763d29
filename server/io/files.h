// Reading whole files. Failures are InputErrors, with the path in the message.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace graphdef {

class Descriptor;

// Returns `path` escaped for use in a message: on one line, and without control characters.
std::string PrintablePath(std::string_view path);

std::string AboutFile(std::string_view path, std::string_view message);  // PATH: MESSAGE

// The parts of a file's status that show whether it has changed.
struct FileStamp {
  bool is_regular = false;  // if false, the other fields are zero
  uint64_t size = 0;
  int64_t modified = 0;
  int64_t status_changed = 0;  // also advances when a program restores `modified`, as `cp -p` does
  uint64_t inode = 0;
  uint64_t links = 0;
  uint32_t mode = 0;

  bool operator==(const FileStamp&) const = default;
};
FileStamp StampOf(const std::string& path);
FileStamp StampOf(const Descriptor& file);

// Returns the contents of a file, or of stdin for "-". Throws beyond kMaxDocumentSize bytes.
std::string ReadFile(const std::string& path);

// Returns up to `count` bytes from the start of a regular file. Returns "" for any other kind of
// file, or if it cannot be read.
std::string PeekAtFile(const std::string& path, size_t count);

}  // namespace graphdef
