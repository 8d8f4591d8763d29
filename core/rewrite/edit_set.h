// Collects many changes to one document and turns them into text edits that do not overlap.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/document/document.h"
#include "core/graph/node_syntax.h"

namespace graphdef {

// Changes may be added in any order. A change inside text that is removed is dropped.
class EditSet {
 public:
  explicit EditSet(const Document& document) : document_(document), text_(document.Text()) {}

  const Document& document() const { return document_; }
  std::string_view text() const { return text_; }

  void Add(TextEdit edit) { edits_.push_back(std::move(edit)); }
  void Replace(Span span, std::string text) { Add({span, std::move(text)}); }
  void SetString(Field string, std::string_view value);  // does nothing if the value is unchanged

  // These functions also remove the field's separator, and its whole line if no other field is on
  // it.
  void Remove(Field field);
  void Remove(const Block& block);
  void Remove(const Container& container);
  void RemoveAttr(const NodeSyntax& node, std::string_view key);

  // Inserts `text`, which is a whole field, after `field` and at the same indent. `field` must not
  // be a list element.
  void InsertAfter(Field field, std::string_view text);
  // Like InsertAfter, but takes `fields` written on one line, and spreads them over several lines
  // unless `field` is a one-line message or does not start its line.
  void InsertFieldsAfter(Field field, std::string_view fields);
  // Inserts a new node after `node`. `fields` is the new node's contents, written on one line.
  void AddSibling(const NodeSyntax& node, std::string_view fields);
  // Replaces the contents of `message` with `fields`, which are written on one line. A message that
  // spanned several lines stays multi-line.
  void SetContents(Field message, std::string_view fields);

  // Replaces `string`, one value of a repeated field, with zero or more `values`.
  void SetStrings(Field string, std::span<const std::string> values);

  // Returns the collected edits, sorted by position.
  std::vector<TextEdit> Finish();

 private:
  void RemoveSpan(Span span, bool in_list);
  void RemoveSuppressions(Span comments);
  std::vector<Span> DanglingCommas();
  void MergeRemovals();

  const Document& document_;
  std::string text_;
  std::vector<TextEdit> edits_;
  std::vector<Span> removals_;
  // Start offsets of the removed elements that were last in their lists.
  std::vector<Offset> removed_list_ends_;
};

// Returns the part of `text` at `span`, after applying the sorted `edits` that fall inside it.
std::string EditedExcerpt(std::string_view text, Span span, std::span<const TextEdit> edits);

}  // namespace graphdef
