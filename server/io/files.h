// Reading and writing whole files. Failures are InputErrors, with the path in the message.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace graphdef {

// For messages: on one line, and without control characters.
std::string PrintablePath(std::string_view path);

std::string AboutFile(std::string_view path, std::string_view message);  // PATH: MESSAGE

// Enough of a file's state to notice a change.
struct FileStamp {
  bool is_regular = false;  // the rest is zero if not
  uint64_t size = 0;
  int64_t modified = 0;

  bool operator==(const FileStamp&) const = default;
};
FileStamp StampOf(const std::string& path);

// "-" is stdin. Refuses more than kMaxDocumentSize bytes.
std::string ReadFile(const std::string& path);

// The first bytes of a regular file. Empty if it is anything else, or cannot be read.
std::string PeekAtFile(const std::string& path, size_t count);

// Replaces the file in one step, keeping its permissions and any symlink to it. "-" is stdout.
void WriteFile(const std::string& path, std::string_view bytes);

// The same, unless that would undo what another program has done since `read` was taken.
void RewriteFile(const std::string& path, const FileStamp& read, std::string_view bytes);

}  // namespace graphdef
