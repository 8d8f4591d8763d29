// Lets the handles of one text refer to several sources: the text's own binary file, other files,
// and the constants that an edit has made.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/support/byte_source.h"

namespace graphdef {

// It has no bytes of its own. ParseHandle looks for the part that a handle was made for.
class SourceSet : public ByteSource {
 public:
  uint64_t size() const override { return 0; }
  uint64_t identity() const override { return 0; }
  void Read(uint64_t /*offset*/, std::span<char> /*out*/) const override {}

  std::span<const std::shared_ptr<const ByteSource>> parts() const { return parts_; }

  void AddFile(std::shared_ptr<const ByteSource> file);  // Does nothing for null.

  struct Place {
    const ByteSource* part = nullptr;
    uint32_t offset = 0;
  };
  // Appends `bytes`, of which there must be less than 2 GiB, to a part that they share with other
  // constants. This keeps the parts few, so that a handle is found quickly.
  Place Append(std::shared_ptr<const ByteSource> bytes);

 private:
  class Concatenation;

  std::vector<std::shared_ptr<const ByteSource>> parts_;
  Concatenation* last_ = nullptr;
};

}  // namespace graphdef
