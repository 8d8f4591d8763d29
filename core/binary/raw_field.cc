#include "core/binary/raw_field.h"

namespace graphdef {
namespace {

std::optional<uint64_t> TakeVarintOrRest(std::string_view& bytes) {
  const std::optional<uint64_t> value = wire::TakeVarint(bytes);
  if (!value && bytes.size() < wire::kMaxVarintSize) bytes = {};
  return value;
}

}  // namespace

std::optional<RawField> TakeRawField(std::string_view& bytes) {
  std::string_view rest = bytes;
  const std::optional<uint64_t> tag = TakeVarintOrRest(rest);
  RawField field{.number = tag.value_or(0) >> 3,
                 .type = static_cast<wire::Type>(tag.value_or(0) & 7)};
  const bool is_fixed = field.type == wire::Type::kFixed32 || field.type == wire::Type::kFixed64;
  const bool is_delimited = field.type == wire::Type::kDelimited;
  if (tag &&
      (field.number == 0 || (!is_fixed && !is_delimited && field.type != wire::Type::kVarint))) {
    return std::nullopt;
  }
  const std::optional<uint64_t> value =
      is_fixed ? wire::FixedSize(field.type) : TakeVarintOrRest(rest);
  bytes = rest;
  if (!tag || !value) return std::nullopt;
  if (is_fixed || is_delimited) {
    field.is_cut = *value > bytes.size();
    field.payload = bytes.substr(0, *value);
    bytes.remove_prefix(field.payload.size());
  }
  return field;
}

std::string_view RawPayload(std::string_view message, uint64_t number) {
  while (const std::optional<RawField> field = TakeRawField(message)) {
    if (field->number == number && field->type == wire::Type::kDelimited) return field->payload;
  }
  return "";
}

}  // namespace graphdef
