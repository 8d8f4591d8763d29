// Collects many changes to one document, and makes of them edits that do not overlap.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/document/document.h"
#include "core/graph/node_syntax.h"

namespace graphdef {

// Changes may come in any order, and one inside removed text is dropped.
class EditSet {
 public:
  explicit EditSet(const Document& document) : document_(document), text_(document.Text()) {}

  const Document& document() const { return document_; }
  std::string_view text() const { return text_; }

  void Add(TextEdit edit) { edits_.push_back(std::move(edit)); }
  void Replace(Span span, std::string text) { Add({span, std::move(text)}); }
  void SetString(Field string, std::string_view value);  // no edit if it has that value

  // Each takes the separator along, and the whole line if no other field is on it.
  void Remove(Field field);
  void Remove(const Block& block);
  void Remove(const Container& container);
  void RemoveAttr(const NodeSyntax& node, std::string_view key);

  // Adds a field, given as its text, after `field` and at its indent. That is no list element.
  void InsertAfter(Field field, std::string_view text);
  // Like it, for fields written on one line: they are unfolded where `field` is.
  void InsertFieldsAfter(Field field, std::string_view fields);
  // Adds a node, given as its fields on one line, after `node`.
  void AddSibling(const NodeSyntax& node, std::string_view fields);
  // Replaces a message's contents by `fields`, written on one line, in the layout that it had.
  void SetContents(Field message, std::string_view fields);

  // Puts any number of strings in the place of one value of a repeated field.
  void SetStrings(Field string, std::span<const std::string> values);

  // Sorted by position.
  std::vector<TextEdit> Finish();

 private:
  void RemoveSpan(Span span, bool in_list);
  void RemoveSuppressions(Span comments);
  void DropDanglingComma(Offset offset, std::vector<Span>& commas) const;
  void MergeRemovals();

  const Document& document_;
  std::string text_;
  std::vector<TextEdit> edits_;
  std::vector<Span> removals_;
  std::vector<Offset> removed_list_ends_;  // where a list's last element began
};

// `span` of `text`, with those of the sorted `edits` that lie in it.
std::string EditedExcerpt(std::string_view text, Span span, std::span<const TextEdit> edits);

}  // namespace graphdef
