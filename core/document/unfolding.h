// Turns the handles in the text of a binary file back into the values that they stand for.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/support/byte_source.h"
#include "core/text/encoding.h"
#include "core/text/span.h"

namespace graphdef {

class Document;

// Returns `text`, which may be any fragment, with every handle replaced by its values, so that
// TensorFlow can read it. Returns it unchanged if `source` is null. Throws InputError if a handle
// is invalid or stands for something that the text format cannot represent.
std::string Unfold(std::string_view text, const ByteSource* source);

// Like Unfold, but leaves the handles into `kept`, which may be null, and takes the size of the
// others from `budget`. Returns nullopt if that is not enough.
std::optional<std::string> UnfoldOthers(std::string_view text, const ByteSource* source,
                                        const ByteSource* kept, uint64_t& budget);

// Maps positions in a document with handles to positions in its unfolded text.
class UnfoldedPositions {
 public:
  // The document must outlive this object, and must not be edited.
  explicit UnfoldedPositions(const Document& document);

  // Columns count characters. The end of a folded list maps to the end of its first value.
  Position PositionOf(Offset offset) const;

 private:
  struct Fold {
    std::string field_name;
    Span span;
    // How many lines unfolding adds, at this handle and all those before it.
    int64_t added_lines = 0;
  };

  const Document& document_;
  std::vector<Fold> folds_;
};

}  // namespace graphdef
