// Bytes that are read on demand, such as those of a file that is too large to load.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace graphdef {

// Receives a stream of bytes, one piece at a time.
using ByteSink = std::function<void(std::string_view)>;

// The contents never change: once they cannot be had any more, Read throws. Thread-safe.
class ByteSource {
 public:
  virtual ~ByteSource() = default;

  virtual uint64_t size() const = 0;
  // A number that differs between sources with different contents.
  virtual uint64_t identity() const = 0;
  // Fills `out` with the bytes at `offset`, which must lie in the source. Throws InputError if the
  // file behind the source has changed or cannot be read.
  virtual void Read(uint64_t offset, std::span<char> out) const = 0;

  std::string Bytes(uint64_t offset, uint64_t count) const;
  std::string Start(uint64_t limit) const { return Bytes(0, std::min(limit, size())); }
  // Passes a range to `sink` in pieces, so that memory use does not depend on `count`. The size of
  // every piece but the last is a multiple of 16.
  void CopyTo(uint64_t offset, uint64_t count, const ByteSink& sink) const;
};

class MemorySource : public ByteSource {
 public:
  explicit MemorySource(std::string bytes);

  uint64_t size() const override { return bytes_.size(); }
  uint64_t identity() const override { return identity_; }
  void Read(uint64_t offset, std::span<char> out) const override;

 private:
  std::string bytes_;
  uint64_t identity_;
};

}  // namespace graphdef
