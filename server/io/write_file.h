// The one way to write a file. The new content goes to a temporary file, which then takes the old
// file's place in one step, so a write that fails or is interrupted leaves everything as it was.
// Failures are InputErrors, with the path in the message. All functions are thread-safe.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "server/io/files.h"

namespace graphdef {

// Appends to the file that is being written. Nothing is buffered, so small pieces should be joined
// first.
class FileWriter {
 public:
  FileWriter(int descriptor, std::string_view path) : descriptor_(descriptor), path_(path) {}

  void Write(std::string_view bytes) const;

  // Appends `size` bytes from `offset` of the open file `source`, without holding them in memory.
  // `source` may be the file that is being replaced.
  void Copy(int source, uint64_t offset, uint64_t size) const;

 private:
  int descriptor_;
  std::string_view path_;
};

// Produces a file's whole content. It is called at most once, and may throw to cancel the write.
using FileContent = std::function<void(const FileWriter&)>;

// Returns the content that consists of `bytes`, which must outlive it.
FileContent ContentOf(std::string_view bytes);

// Messages of the form "PATH: ...", which the caller must show. Each names something that the new
// file could not take over from the old one, such as its owner or its other hard links.
using WriteWarnings = std::vector<std::string>;

// Creates or replaces a file, following symlinks. A device, a pipe, an open descriptor such as
// /dev/stdout, and "-" for stdout are written to directly.
[[nodiscard]] WriteWarnings WriteFile(const std::string& path, const FileContent& content);

// Replaces a regular file that was read earlier. `read` is its stamp from just before that. Throws,
// and leaves the file alone, if it has changed since or is an event file, which holds more than its
// graph.
[[nodiscard]] WriteWarnings RewriteFile(const std::string& path, const FileStamp& read,
                                        const FileContent& content);

// Returns true if WriteFile(output) would replace the file `input`, however the two are spelt. An
// `input` of "-" is the file that stdin was redirected from.
bool WouldReplace(const std::string& output, const std::string& input);

}  // namespace graphdef
