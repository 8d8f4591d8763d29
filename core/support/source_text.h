// The immutable text that a document is loaded from.
#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace graphdef {

// This class holds the text in memory. A subclass may view a mapped file instead.
class SourceText {
 public:
  explicit SourceText(std::string text) : text_(std::move(text)) {}
  SourceText(const SourceText&) = delete;
  SourceText& operator=(const SourceText&) = delete;
  virtual ~SourceText() = default;

  virtual std::string_view view() const { return text_; }

  // If true, what is read again and again should be copied, so that PageOut has a lasting effect.
  virtual bool is_mapped() const { return false; }
  // Says that `part` will not be read again soon. It stays readable, but may leave memory.
  virtual void PageOut(std::string_view /*part*/) const {}

 private:
  std::string text_;
};

}  // namespace graphdef
