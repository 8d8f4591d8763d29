#include "core/rewrite/edit_set.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/rewrite/copy_field.h"
#include "core/rewrite/source_edits.h"
#include "core/rewrite/surroundings.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

// Returns the span that contains the byte at `offset`, or null. `spans` are sorted and disjoint.
const Span* SpanAround(const std::vector<Span>& spans, Offset offset) {
  const auto found = std::ranges::upper_bound(spans, offset, {}, &Span::end);
  return found != spans.end() && found->begin <= offset ? &*found : nullptr;
}

}  // namespace

void EditSet::SetString(Field string, std::string_view value) {
  if (string.String() != value) Replace(string.value_span(), StringLiteral(value));
}

void EditSet::Remove(Field field) {
  if (field) RemoveSpan(field.span(), field.record().in_list);
}

void EditSet::Remove(const Block& block) {
  if (block.role == BlockRole::kOpener) return Remove(*block.after);
  const Tree tree = document_.Parse(block);
  RemoveSpan(tree.field().span(), block.after->is_list());
}

void EditSet::Remove(const Container& container) {
  const WrittenMessage message = WrittenAt(document_, container);
  RemoveSpan({message.begin, message.value.end}, container.outer()->is_list());
}

void EditSet::RemoveAttr(const NodeSyntax& node, std::string_view key) {
  for (const Field attr : node.field().children("attr")) {
    if (attr.Child("key").String() == key) Remove(attr);
  }
}

void EditSet::RemoveSpan(Span span, bool in_list) {
  const LineRest rest = RestAfter(text_, span.end);
  if (rest.separator_end == span.end && (in_list || rest.ends_line)) {
    const Token next = TokenAfter(text_, span.end);
    if (next.symbol == ',' || next.symbol == ';') {
      removals_.push_back(next.span);
    } else if (in_list) {
      removed_list_ends_.push_back(span.begin);
    }
  }
  if (rest.ends_line) RemoveSuppressions(CommentsAbove(text_, span.begin));
  removals_.push_back(RemovalSpan(text_, span));
}

// Removes the `graphdef-ls: ignore` comments above a removed field. If they stayed, they would
// suppress the findings of the next field.
void EditSet::RemoveSuppressions(Span comments) {
  for (Offset begin = comments.begin; begin < comments.end;) {
    const auto end = static_cast<Offset>(text_.find('\n', begin) + 1);
    const std::string_view line = text().substr(begin, end - begin);
    if (line.find("graphdef-ls: ignore") != std::string_view::npos &&
        line.find("ignore-file") == std::string_view::npos) {
      const size_t indent = IndentBefore(text_, begin).value_or("").size();
      removals_.push_back({static_cast<Offset>(begin - indent), end});
    }
    begin = RestAfter(text_, end).has_comment ? static_cast<Offset>(text_.find('#', end))
                                              : comments.end;
  }
}

void EditSet::InsertAfter(Field field, std::string_view text) {
  const LineRest rest = RestAfter(text_, field.span().end);
  const auto indent = IndentBefore(text_, field.span().begin);
  if (!indent || !rest.ends_line) {
    return Replace({rest.separator_end, rest.separator_end}, fmt::format(" {}", text));
  }
  Replace({rest.next, rest.next}, fmt::format("{}{}{}", document_.line_end(), *indent, text));
}

void EditSet::InsertFieldsAfter(Field field, std::string_view fields) {
  const auto indent = IndentBefore(text_, field.span().begin);
  const bool is_folded = field.kind() == ValueKind::kMessage && !SpansLines(field);
  if (!indent || is_folded) return InsertAfter(field, fields);
  const std::string_view line_end = document_.line_end();
  const std::string lines = Unfolded(fields, *indent, line_end);
  InsertAfter(field, lines.substr(indent->size(), lines.size() - indent->size() - line_end.size()));
}

void EditSet::AddSibling(const NodeSyntax& node, std::string_view fields) {
  const Field field = node.field();
  if (node.node().block->after->is_list()) {
    return Replace({field.span().end, field.span().end}, fmt::format(", {{ {} }}", fields));
  }
  InsertFieldsAfter(field, fmt::format("{} {{ {} }}", field.name(), fields));
}

void EditSet::SetContents(Field message, std::string_view fields) {
  if (!SpansLines(message)) return Replace(message.value_span(), fmt::format("{{ {} }}", fields));
  const std::string indent(IndentBefore(text_, message.span().begin).value_or(""));
  const std::string_view line_end = document_.line_end();
  Replace(message.value_span(),
          fmt::format("{{{}{}{}}}", line_end, Unfolded(fields, indent + "  ", line_end), indent));
}

void EditSet::SetStrings(Field string, std::span<const std::string> values) {
  if (values.empty()) return Remove(string);
  SetString(string, values.front());
  const Offset end = string.span().end;
  for (const std::string& value : values.subspan(1)) {
    if (string.record().in_list) {
      Replace({end, end}, ", " + StringLiteral(value));
    } else {
      InsertAfter(string, fmt::format("{}: {}", string.name(), StringLiteral(value)));
    }
  }
}

void EditSet::MergeRemovals() {
  std::ranges::sort(removals_, {}, &Span::begin);
  std::vector<Span> merged;
  for (const Span span : removals_) {
    if (!merged.empty() && span.begin <= merged.back().end) {
      merged.back().end = std::max(merged.back().end, span.end);
    } else {
      merged.push_back(span);
    }
  }
  removals_ = std::move(merged);
}

// A list must not end in a comma. For each list whose last element is removed, this returns the
// comma after the last remaining element. One pass over the text serves all lists.
std::vector<Span> EditSet::DanglingCommas() {
  std::ranges::sort(removed_list_ends_);
  std::vector<Span> commas;
  Lexer lexer(text_);
  Token next = lexer.Next();
  Token last_kept;
  for (const Offset end : removed_list_ends_) {
    for (; next.kind != TokenKind::kEnd && next.span.end <= end; next = lexer.Next()) {
      if (SpanAround(removals_, next.span.begin) == nullptr) last_kept = next;
    }
    if (last_kept.symbol != ',') continue;
    const LineRest rest = RestAfter(text_, last_kept.span.end);
    commas.push_back({last_kept.span.begin, rest.ends_line ? last_kept.span.end : rest.next});
  }
  return commas;
}

std::vector<TextEdit> EditSet::Finish() {
  MergeRemovals();
  const std::vector<Span> commas = DanglingCommas();
  removals_.insert(removals_.end(), commas.begin(), commas.end());
  MergeRemovals();

  std::erase_if(edits_, [&](const TextEdit& edit) {
    const Span* removed = SpanAround(removals_, edit.span.begin);
    return removed != nullptr && (!edit.span.empty() || removed->begin < edit.span.begin);
  });
  for (const Span span : removals_) edits_.push_back({span, ""});
  std::ranges::stable_sort(
      edits_, {}, [](const TextEdit& edit) { return std::pair(edit.span.begin, edit.span.end); });
  removals_.clear();
  removed_list_ends_.clear();
  return std::exchange(edits_, {});
}

std::string EditedExcerpt(std::string_view text, Span span, std::span<const TextEdit> edits) {
  std::string result;
  Offset at = span.begin;
  auto edit = std::ranges::lower_bound(edits, span.begin, {},
                                       [](const TextEdit& each) { return each.span.begin; });
  for (; edit != edits.end() && edit->span.end <= span.end; ++edit) {
    result.append(text.substr(at, edit->span.begin - at)).append(edit->text);
    at = edit->span.end;
  }
  return result.append(text.substr(at, span.end - at));
}

}  // namespace graphdef
