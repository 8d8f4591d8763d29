// The FieldParser methods that recover from a missing or extra brace inside a block.
#include "core/syntax/field_parser.h"

namespace graphdef {

// Called when `open` has no field named by the current token. Returns whether the field belongs to
// an enclosing message, which means that the closing brace of `open` is missing.
bool FieldParser::BelongsOutside(const Open& open) {
  const Token name = tokens_.current();
  if (name.span.end == tree_.text.size()) return false;
  for (const Open* outer = open.outer; outer->outer != nullptr; outer = outer->outer) {
    if (open.message != nullptr && HasField(outer->message, tokens_, name)) {
      return BalanceFrom(open) == Balance::kMissingCloser;
    }
  }
  if (!StartsBlock(*frame_, tokens_, name)) return false;
  // An unknown message may contain any field name, so there the name alone is not enough evidence.
  return open.message != nullptr ||
         (problems_.failed() && BalanceFrom(open) == Balance::kMissingCloser);
}

// Returns whether the next field is valid only inside `open`, the message that was just closed. If
// so, the closing brace was an extra one.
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
