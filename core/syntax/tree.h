// The syntax tree of one block. Trees are built on demand and are not stored in the document.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/syntax/handle.h"
#include "core/syntax/message_info.h"
#include "core/syntax/problem.h"
#include "core/text/span.h"

namespace graphdef {

enum class ValueKind : uint8_t {
  kMissing,  // No valid value follows the field name, or the value is an empty list.
  kMessage,
  kString,
  kScalar,  // A number or an unquoted identifier.
};

// One field of a Tree. Records are stored in one array, in preorder. Each element of a `[list]` has
// its own record, and all of them have the span of the list's field name.
struct FieldRecord {
  const FieldInfo* info = nullptr;
  const MessageInfo* message = nullptr;  // The type of the value, if it is a message.
  const void* recalled = nullptr;        // The cached attr, if AttrMemo::Recall found one.
  int64_t integer = 0;  // The value of an integer, bool or enum field, or 0 if it is invalid.
  Span name;
  Span value;
  uint32_t parent = 0;
  uint32_t end = 0;  // The index just past this record's last descendant.
  // For a string, its decoded size. For a number, how many values were merged into this record.
  uint32_t count = 1;
  ValueKind kind = ValueKind::kMissing;
  bool in_list : 1 = false;
  bool plain : 1 = false;   // The value is a single ASCII string literal without escapes.
  bool closed : 1 = false;  // The value is a message, and its closing delimiter is present.
  // The value is a valid handle. `kind` and `count` describe what the handle stands for.
  bool folded : 1 = false;
};

// The value of a numeric field, as Field::Int and Field::Float would return it.
struct Number {
  int64_t integer = 0;
  double real = 0;
};

class Tree;
class FieldRange;

// A pointer to one field of a Tree. The tree must outlive it and must not be moved. A null
// Field returns default values, so `node.Child("a").Child("b").Int()` needs no null checks.
class Field {
 public:
  Field() = default;
  Field(const Tree* tree, uint32_t index) : tree_(tree), index_(index) {}

  explicit operator bool() const { return tree_ != nullptr; }
  bool operator==(const Field&) const = default;

  const FieldRecord& record() const;
  const FieldInfo* info() const { return record().info; }  // Null for an unknown field.
  const MessageInfo* message() const { return record().message; }
  ValueKind kind() const { return record().kind; }
  std::string_view name() const;
  std::string_view value_text() const;  // The value's source text, not decoded.

  Span name_span() const;
  Span value_span() const;  // Includes the quotes or braces.
  Span span() const;        // Covers the name and the value. For a list element, only the value.

  Field parent() const;  // Null for the root.
  FieldRange children() const;
  FieldRange children(std::string_view name) const;
  Field Child(std::string_view name) const;  // Returns the last child with that name.
  // Returns the last entry of the map field `name` whose key is `key`.
  Field Entry(std::string_view name, std::string_view key) const;

  std::optional<Handle> handle() const;  // Set if the value is a valid handle.

  // The next three functions read what a handle stands for. They throw InputError if its file has
  // changed.

  // Returns the first `limit` values of this message's repeated numeric field `name`. Use it for a
  // tensor's `*_val` fields, where one handle stands for many values.
  std::vector<Number> Numbers(std::string_view name, size_t limit = SIZE_MAX) const;
  std::string String(size_t limit = SIZE_MAX) const;
  // Like String, but returns a view of the source text if no decoding is needed. Otherwise it
  // decodes into `scratch` and returns a view of that.
  std::string_view StringView(std::string& scratch) const;

  int64_t Int() const { return record().integer; }  // Also for bools and enums.
  double Float() const;

 private:
  const Tree* tree_ = nullptr;
  uint32_t index_ = 0;
};

class FieldRange {
 public:
  class Iterator {
   public:
    Iterator(const FieldRange* range, uint32_t index) : range_(range), index_(index) {
      SkipOtherFields();
    }
    Field operator*() const { return {range_->tree_, index_}; }
    Iterator& operator++();
    bool operator==(const Iterator& other) const { return index_ == other.index_; }

   private:
    void SkipOtherFields();
    const FieldRange* range_;
    uint32_t index_;
  };

  FieldRange(const Tree* tree, uint32_t first, uint32_t end, std::string_view name)
      : tree_(tree), first_(first), end_(end), name_(name) {}
  Iterator begin() const { return {this, first_}; }
  Iterator end() const { return {this, end_}; }
  size_t size() const;

 private:
  const Tree* tree_;
  uint32_t first_;
  uint32_t end_;
  // If not empty, the range has only the fields with this name that have a value.
  std::string_view name_;
};

// A tree points into the text that it was parsed from, so the next edit invalidates it.
class Tree {
 public:
  // Returns the root, which represents the message that encloses the parsed text.
  Field root() const& { return {this, 0}; }
  // Returns the block's single top-level field. For an opener block, the field has no children. For
  // a closer block, it is null.
  Field field() const& { return records.size() > 1 ? Field(this, 1) : Field(); }
  // Returns the innermost field whose name or value touches `offset`, or the root if none does.
  Field FieldAt(Offset offset) const&;
  Field root() const&& = delete;
  Field field() const&& = delete;
  Field FieldAt(Offset offset) const&& = delete;

  std::string_view Text(Span span) const { return text.substr(span.begin - base, span.size()); }

  const ByteSource* binary = nullptr;  // The file that handles refer to, if there is one.
  std::string_view text;
  Offset base = 0;                   // The document offset at which `text` starts.
  std::vector<FieldRecord> records;  // Their spans are relative to `text`.
  std::vector<Problem> problems;     // Their spans are relative to the document.
  bool damaged = false;  // There was an error, so a field or a value may be missing from the tree.
};

inline const FieldRecord& Field::record() const {
  static constexpr FieldRecord kNull;
  return tree_ != nullptr ? tree_->records[index_] : kNull;
}

inline std::string_view Field::name() const {
  if (info() != nullptr) return info()->name;
  const Span span = record().name;
  return tree_ != nullptr ? std::string_view(tree_->text.data() + span.begin, span.size()) : "";
}

inline FieldRange Field::children() const { return children({}); }

inline FieldRange Field::children(std::string_view name) const {
  return {tree_, tree_ != nullptr ? index_ + 1 : 0, record().end, name};
}

inline FieldRange::Iterator& FieldRange::Iterator::operator++() {
  index_ = range_->tree_->records[index_].end;
  SkipOtherFields();
  return *this;
}

inline void FieldRange::Iterator::SkipOtherFields() {
  if (range_->name_.empty()) return;
  while (index_ < range_->end_ &&
         (!SameName((**this).name(), range_->name_) || (**this).kind() == ValueKind::kMissing)) {
    index_ = range_->tree_->records[index_].end;
  }
}

}  // namespace graphdef
