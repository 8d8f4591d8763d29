// Splits a binary message into its fields, reading only the bytes that it must.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/support/byte_source.h"
#include "core/syntax/message_info.h"
#include "core/syntax/wire.h"

namespace graphdef {

// One occurrence of a field. Its range covers the value without the tag and the length: a message,
// a string, one number or several packed ones.
struct WireField {
  // Null for adjacent fields that the schema lacks, whose range includes their tags.
  const FieldInfo* info = nullptr;
  uint32_t offset = 0;
  uint32_t size = 0;
};

// Throws InputError for what protobuf would refuse. No size that the bytes claim is trusted.
class WireReader {
 public:
  // `root` is the type of the whole source, which must be smaller than 2 GiB.
  WireReader(const ByteSource& source, const MessageInfo& root) : source_(source), root_(root) {}

  // Appends the fields of `message`, a value of `type` that lies `depth` messages below the root.
  void AppendFields(const WireField& message, const MessageInfo& type, int depth,
                    std::vector<WireField>& fields);

  // Returns a range of the source. The view is valid until the next call of any method.
  std::string_view View(uint32_t offset, uint32_t size) {
    if (!current_.Holds(offset, size)) Load(offset, size);
    return {current_.bytes.data() + (offset - current_.offset), size};
  }

  [[noreturn]] void FailAt(uint32_t offset, std::string_view fault) const;

 private:
  struct Window {
    uint32_t offset = 0;
    std::string bytes;

    bool Holds(uint32_t start, uint32_t size) const {
      return start >= offset && start - offset + size <= bytes.size();
    }
  };

  struct Record {
    uint32_t number = 0;
    wire::Type type = wire::Type::kVarint;
    uint32_t value = 0;  // the offset of the value
    uint32_t end = 0;
  };

  void Load(uint32_t offset, uint32_t size);
  Record ReadRecord(uint32_t offset, uint32_t limit, int depth);
  uint32_t SkipGroup(const Record& start, uint32_t limit, int depth);
  [[noreturn]] void FailAtLimit(uint32_t offset, int depth) const;

  const ByteSource& source_;
  const MessageInfo& root_;
  // With two windows, the bytes before and after a large tensor are each read only once.
  Window current_;
  Window previous_;
};

}  // namespace graphdef
