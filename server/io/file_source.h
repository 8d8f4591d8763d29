// Reads parts of a large file on demand.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "core/support/byte_source.h"
#include "server/io/descriptor.h"
#include "server/io/files.h"

namespace graphdef {

// Keeps the file open, so its bytes stay readable if it is removed or another file takes its name.
// If it is overwritten or truncated instead, every later Read throws. The file is never mapped,
// because a truncation would then be a signal. Error messages do not include the path.
class FileSource : public ByteSource {
 public:
  explicit FileSource(const std::string& path);

  uint64_t size() const override { return stamp_.size; }
  uint64_t identity() const override { return identity_; }
  void Read(uint64_t offset, std::span<char> out) const override;

 private:
  Descriptor file_;
  FileStamp stamp_;
  uint64_t identity_ = 0;
};

}  // namespace graphdef
