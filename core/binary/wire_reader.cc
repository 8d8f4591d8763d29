#include "core/binary/wire_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "core/support/input_error.h"

namespace graphdef {
namespace {

constexpr uint32_t kWindowSize = 8 << 10;
constexpr size_t kMaxTagSize = 5;  // This is also the limit for a length.

// Returns the field that a tag belongs to. As in protobuf, a field with the wrong wire type counts
// as unknown.
const FieldInfo* FieldWithTag(const MessageInfo& message, uint32_t number, wire::Type type) {
  for (const FieldInfo& field : message.fields) {
    if (std::cmp_not_equal(field.number, number)) continue;
    const bool is_packed = field.repeated && type == wire::Type::kDelimited;
    return is_packed || type == wire::TypeOf(field) ? &field : nullptr;
  }
  return nullptr;
}

void RequireNestingWithinLimit(int depth) {
  if (depth <= wire::kMaxNesting) return;
  throw InputError(fmt::format(
      "its messages are nested more than {} deep, which is the limit of protobuf and so of "
      "TensorFlow",
      wire::kMaxNesting));
}

}  // namespace

void WireReader::AppendFields(const WireField& message, const MessageInfo& type, int depth,
                              std::vector<WireField>& fields) {
  RequireNestingWithinLimit(depth);
  const uint32_t limit = message.offset + message.size;
  bool after_unknown = false;
  for (uint32_t offset = message.offset; offset < limit;) {
    Record record = ReadRecord(offset, limit, depth);
    if (record.type == wire::Type::kGroupEnd) FailAt(offset, "a group ends that never began");
    if (record.type == wire::Type::kGroupStart) record.end = SkipGroup(record, limit, depth + 1);
    const FieldInfo* info = FieldWithTag(type, record.number, record.type);
    if (info != nullptr) {
      fields.push_back({info, record.value, record.end - record.value});
    } else if (after_unknown) {
      fields.back().size += record.end - offset;
    } else {
      fields.push_back({nullptr, offset, record.end - offset});
    }
    after_unknown = info == nullptr;
    offset = record.end;
  }
}

WireReader::Record WireReader::ReadRecord(uint32_t offset, uint32_t limit, int depth) {
  const std::string_view header =
      View(offset, std::min<uint32_t>(limit - offset, kMaxTagSize + wire::kMaxVarintSize));
  std::string_view rest = header;
  const auto take_varint = [&](size_t max_size) {
    const size_t available = rest.size();
    const std::optional<uint64_t> value = wire::TakeVarint(rest);
    if (!value && available < max_size) FailAtLimit(offset, depth);
    if (!value || available - rest.size() > max_size) FailAt(offset, "a number is too long");
    return *value;
  };
  const auto position = [&] { return static_cast<uint32_t>(offset + header.size() - rest.size()); };

  const auto tag = static_cast<uint32_t>(take_varint(kMaxTagSize));
  Record record{tag >> 3, static_cast<wire::Type>(tag & 7), position()};
  if (record.number == 0 || record.type > wire::Type::kFixed32) FailAt(offset, "a tag is invalid");
  uint64_t size = 0;
  if (record.type == wire::Type::kDelimited) {
    size = take_varint(kMaxTagSize);
    record.value = position();
  } else if (record.type == wire::Type::kVarint) {
    take_varint(wire::kMaxVarintSize);
    size = position() - record.value;
  } else if (record.type == wire::Type::kFixed32) {
    size = 4;
  } else if (record.type == wire::Type::kFixed64) {
    size = 8;
  }
  if (size > limit - record.value) FailAtLimit(offset, depth);
  record.end = record.value + size;
  return record;
}

// Returns the offset past the end of the group. TensorFlow has no groups, but protobuf skips one as
// an unknown field.
uint32_t WireReader::SkipGroup(const Record& start, uint32_t limit, int depth) {
  RequireNestingWithinLimit(depth);
  for (uint32_t offset = start.end;;) {
    const Record record = ReadRecord(offset, limit, depth);
    if (record.type == wire::Type::kGroupEnd) {
      if (record.number != start.number) FailAt(offset, "a group ends that never began");
      return record.end;
    }
    offset =
        record.type == wire::Type::kGroupStart ? SkipGroup(record, limit, depth + 1) : record.end;
  }
}

void WireReader::Load(uint32_t offset, uint32_t size) {
  std::swap(current_, previous_);
  if (current_.Holds(offset, size)) return;
  current_.offset = offset;
  current_.bytes.resize(std::min<uint64_t>(std::max(size, kWindowSize), source_.size() - offset));
  source_.Read(offset, current_.bytes);
}

void WireReader::FailAt(uint32_t offset, std::string_view fault) const {
  throw InputError(
      fmt::format("protobuf cannot read it as a binary {}: it is corrupt or in another format (at "
                  "byte {}, {})",
                  root_.name, offset, fault));
}

void WireReader::FailAtLimit(uint32_t offset, int depth) const {
  if (depth > 0) FailAt(offset, "a field is longer than the message that holds it");
  throw InputError(fmt::format("it is a binary {} that is cut short", root_.name));
}

}  // namespace graphdef
