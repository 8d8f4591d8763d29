// The parse of one block. It is made when needed and thrown away.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/syntax/message_info.h"
#include "core/syntax/problem.h"
#include "core/text/span.h"

namespace graphdef {

enum class ValueKind : uint8_t {
  kMissing,  // nothing usable follows the name, or the list is empty
  kMessage,
  kString,
  kScalar,  // a number or a bare word
};

// Fields lie in one array, each followed by its descendants. Each element of a `[list]` is a
// field of its own, and shares the name's span with the others.
struct FieldRecord {
  const FieldInfo* info = nullptr;
  const MessageInfo* message = nullptr;  // the value's type
  const void* recalled = nullptr;        // see AttrMemo
  Span name;
  Span value;
  uint32_t parent = 0;
  uint32_t end = 0;    // the index past the last descendant
  uint32_t count = 1;  // the decoded size of a string, or the length of a collapsed run
  ValueKind kind = ValueKind::kMissing;
  bool in_list = false;
  bool plain = false;   // one literal whose contents are its value
  bool closed = false;  // a message whose closing delimiter is there
};

class Tree;
class FieldRange;

// A handle into a Tree, which must outlive it and stay where it is. A null handle answers every
// question with a default, so `node.Child("a").Child("b").Int()` needs no checks.
class Field {
 public:
  Field() = default;
  Field(const Tree* tree, uint32_t index) : tree_(tree), index_(index) {}

  explicit operator bool() const { return tree_ != nullptr; }
  bool operator==(const Field&) const = default;

  const FieldRecord& record() const;
  const FieldInfo* info() const { return record().info; }  // null if the schema lacks the field
  const MessageInfo* message() const { return record().message; }
  ValueKind kind() const { return record().kind; }
  std::string_view name() const;
  std::string_view value_text() const;  // as written

  Span name_span() const;
  Span value_span() const;  // with quotes or braces
  Span span() const;        // from name to value; the value alone for an element of a list

  Field parent() const;  // null for the root
  FieldRange children() const;
  FieldRange children(std::string_view name) const;
  Field Child(std::string_view name) const;  // the last of that name
  // The last entry of the map field `name` whose key is `key`.
  Field Entry(std::string_view name, std::string_view key) const;

  std::string String(size_t limit = SIZE_MAX) const;
  // Like String, but views the source where it can and `scratch` otherwise.
  std::string_view StringView(std::string& scratch) const;
  int64_t Int() const;  // also for bools and enums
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
  std::string_view name_;  // if set, only fields of this name that have a value
};

// Views the text that it was parsed from, so it is good until the next edit.
class Tree {
 public:
  // Stands for the message that the text lies in.
  Field root() const& { return {this, 0}; }
  // A block's one field: for an opener without children, for a closer null.
  Field field() const& { return records.size() > 1 ? Field(this, 1) : Field(); }
  // The innermost field whose name or value touches `offset`, or else the root.
  Field FieldAt(Offset offset) const&;
  Field root() const&& = delete;
  Field field() const&& = delete;
  Field FieldAt(Offset offset) const&& = delete;

  std::string_view Text(Span span) const { return text.substr(span.begin - base, span.size()); }

  std::string_view text;
  Offset base = 0;                   // where `text` starts in the document
  std::vector<FieldRecord> records;  // their spans count from `text`
  std::vector<Problem> problems;     // their spans count from the start of the document
  bool damaged = false;              // an error may have cost it a field or a value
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
         ((**this).name() != range_->name_ || (**this).kind() == ValueKind::kMissing)) {
    index_ = range_->tree_->records[index_].end;
  }
}

}  // namespace graphdef
