// FieldParser's part for a brace that is lost or extra inside a block.
#include "core/syntax/field_parser.h"

namespace graphdef {

// For a name that the open message lacks: whether that is because its closer is missing.
bool FieldParser::BelongsOutside(const Open& open) {
  const Token name = tokens_.current();
  if (name.span.end == tree_.text.size()) return false;
  for (const Open* outer = open.outer; outer->outer != nullptr; outer = outer->outer) {
    if (open.message != nullptr && HasField(outer->message, tokens_, name)) {
      return BalanceFrom(open) == Balance::kMissingCloser;
    }
  }
  if (!StartsBlock(*frame_, tokens_, name)) return false;
  // Inside an unknown field any name may occur.
  return open.message != nullptr ||
         (problems_.failed() && BalanceFrom(open) == Balance::kMissingCloser);
}

// Whether the next field only makes sense in the message that has just been closed.
bool FieldParser::ContinuesAfterCloser(const Open& open) {
  const Token name = tokens_.current();
  if (name.kind != TokenKind::kIdentifier || open.message == nullptr ||
      HasField(open.outer->message, tokens_, name)) {
    return false;
  }
  const FieldInfo* info = open.message->Find(tokens_.Text(name));
  if (info == nullptr || (!info->repeated && (open.set_slots & SlotOf(*info)) != 0)) return false;
  if (open.depth == 1) return FrameWithField(*frame_, tokens_, name) == nullptr;
  return BalanceFrom(*open.outer) == Balance::kExtraCloser;
}

Balance FieldParser::BalanceFrom(const Open& open) {
  if (!balance_) balance_ = BalanceAhead(*frame_, tree_.records[1].message, open.depth, tokens_);
  return *balance_;
}

}  // namespace graphdef
