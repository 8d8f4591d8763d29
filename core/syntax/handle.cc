#include "core/syntax/handle.h"

#include <fmt/core.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <charconv>

#include "core/support/source_set.h"
#include "core/syntax/wire.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

// If `word` starts with a decimal number and then `suffix`, removes both and returns the number.
// Otherwise returns 0.
uint32_t TakeNumberBefore(std::string_view& word, std::string_view suffix) {
  uint32_t number = 0;
  const char* end = std::from_chars(word.data(), word.data() + word.size(), number).ptr;
  const std::string_view rest = word.substr(end - word.data());
  if (!rest.starts_with(suffix)) return 0;
  word = rest.substr(suffix.size());
  return number;
}

}  // namespace

std::string Handle::Bytes(size_t limit) const {
  return source->Bytes(offset, std::min<size_t>(size, limit));
}

uint64_t Handle::Hash() const {
  XXH3_state_t state;
  XXH3_64bits_reset(&state);
  CopyTo([&](std::string_view piece) { XXH3_64bits_update(&state, piece.data(), piece.size()); });
  return XXH3_64bits_digest(&state);
}

bool Handle::ForEachNumber(const FieldInfo& field, size_t limit,
                           const std::function<void(uint64_t)>& visit) const {
  constexpr size_t kNumbersPerRead = 16 << 10;
  const wire::Type type = wire::TypeOf(field);
  for (size_t done = 0; done < size && limit > 0;) {
    const size_t wanted = std::min(limit, kNumbersPerRead) * wire::kMaxVarintSize;
    const std::string piece = source->Bytes(offset + done, std::min(size - done, wanted));
    std::string_view rest = piece;
    for (; limit > 0; --limit) {
      const std::optional<uint64_t> bits = wire::TakeNumber(rest, type);
      if (!bits) break;
      visit(*bits);
    }
    if (rest.size() == piece.size()) return false;
    done += piece.size() - rest.size();
  }
  return true;
}

std::string HandleText(const Handle& handle, std::string_view field_name) {
  const std::string values = handle.count != 0 ? fmt::format("{}_values_", handle.count) : "";
  const std::string word =
      fmt::format("{}{}{}_bytes_at_{}_", kHandlePrefix, values, handle.size, handle.offset);
  const std::string hashed = word + std::string(field_name);
  return fmt::format("{}{:016x}", word,
                     XXH3_64bits_withSeed(hashed.data(), hashed.size(), handle.source->identity()));
}

std::optional<Handle> ParseHandle(std::string_view word, std::string_view field_name,
                                  const ByteSource* source) {
  if (source == nullptr || !word.starts_with(kHandlePrefix)) return std::nullopt;
  if (const auto* set = dynamic_cast<const SourceSet*>(source)) {
    for (const auto& part : set->parts()) {
      if (auto handle = ParseHandle(word, field_name, part.get())) return handle;
    }
    return std::nullopt;
  }
  std::string_view rest = word.substr(kHandlePrefix.size());
  Handle handle{.source = source};
  handle.count = TakeNumberBefore(rest, "_values_");
  handle.size = TakeNumberBefore(rest, "_bytes_at_");
  handle.offset = TakeNumberBefore(rest, "_");
  if (uint64_t{handle.offset} + handle.size > source->size()) return std::nullopt;
  if (HandleText(handle, field_name) != word) return std::nullopt;
  return handle;
}

std::string WhyInvalidHandle(std::string_view word, const ByteSource* source) {
  if (source == nullptr) {
    return fmt::format(
        "{} stands for data in a binary file, and this text does not have that data; "
        "`graphdef-ls convert` writes a binary file's text in full",
        Printable(word, 80));
  }
  return fmt::format(
      "{} stands for no data of this file: it was edited, moved to another field, or comes from "
      "another file or an earlier version of this one; undo the change, or open the file again",
      Printable(word, 80));
}

}  // namespace graphdef
