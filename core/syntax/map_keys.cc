#include "core/syntax/map_keys.h"

#include <fmt/core.h>

#include "core/support/intern_table.h"
#include "core/text/quote.h"

namespace graphdef {

uint16_t HashOfKey(Field entry) {
  const Field key = entry.Child("key");
  std::string scratch;
  return entry.info()->message->fields[0].type == FieldType::kString
             ? HashBytes(key.StringView(scratch))
             : key.Int();
}

std::optional<IgnoredEntry> MapKeys::Add(Field entry) {
  const FieldInfo& map = *entry.info();
  const Field key = entry.Child("key");
  const Span span = key ? key.value_span() : entry.name_span();
  const bool has_text_keys = map.message->fields[0].type == FieldType::kString;
  const auto [it, is_new] = latest_.try_emplace(
      {&map, has_text_keys ? key.String() : std::to_string(key.Int())}, entry, span);
  if (is_new) return std::nullopt;
  const auto [earlier, earlier_span] = std::exchange(it->second, {entry, span});
  return IgnoredEntry{
      earlier,
      {.kind = map.name == "attr" ? ProblemKind::kDuplicateAttr : ProblemKind::kDuplicateKey,
       .span = earlier_span,
       .message = fmt::format("{} {} is given again below, so this entry is ignored", map.name,
                              Quoted(it->first.second)),
       .related = span}};
}

}  // namespace graphdef
