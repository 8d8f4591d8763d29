// Incremental reparsing: parses from an edit onwards until a block boundary and its open container
// match those of the old text.
#include <algorithm>
#include <cstring>

#include "core/document/document.h"
#include "core/support/input_error.h"

namespace graphdef {

class Reparser {
 public:
  Reparser(Document& document, Span span, std::string_view text)
      : document_(document),
        span_(span),
        inserted_(text.size()),
        first_(FirstAffected()),
        next_old_(first_) {
    begin_ = document.offsets_[first_];
    read_to_ = document.SpanOf(document.BlockAt(span.end)).end + kMargin;
    window_ = document.Text({begin_, span.begin})
                  .append(text)
                  .append(document.Text({span.end, read_to_}));
  }

  Splice Run() {
    const Container* state = &document_.Before(first_);
    do {
      state = ParseNext(*state).after;
    } while (added_.back()->role != BlockRole::kEnd && !IsResynchronized(*state));
    if (added_.back()->role == BlockRole::kEnd) PassOldBlocks(kMaxDocumentSize + 1);

    Splice splice{.old_span = {begin_, document_.offsets_[next_old_]},
                  .new_span = {begin_, begin_ + parsed_}};
    splice.removed.assign(document_.blocks_.begin() + first_,
                          document_.blocks_.begin() + next_old_);
    splice.added.assign(added_.begin(), added_.end());
    for (const Block* block : splice.removed) {
      if (block->role == BlockRole::kOpener && block->after->opener == block) {
        splice.closed_for_good.push_back(block->after);
      }
    }
    document_.Replace(first_, next_old_, added_, sizes_);
    document_.retired_blocks_ = splice.removed;
    document_.retired_containers_ = splice.closed_for_good;
    return splice;
  }

 private:
  static constexpr Offset kMargin = 256;

  // Returns the index of the first block to reparse: the first whose text or lookahead reaches the
  // edit.
  size_t FirstAffected() const {
    size_t first = document_.BlockAt(span_.begin).index;
    for (size_t i = first;
         i > 0 && span_.begin - document_.offsets_[i] <= document_.longest_lookahead_; --i) {
      if (span_.begin - document_.offsets_[i] <= document_.blocks_[i - 1]->lookahead) first = i - 1;
    }
    return first;
  }

  const Block& ParseNext(const Container& state) {
    BlockShape shape;
    while (true) {
      const std::string_view rest = std::string_view(window_).substr(parsed_);
      shape = ParseBlock(rest, begin_ + parsed_, state, {.binary = document_.binary_}, tree_);
      document_.bytes_parsed_ += shape.size;
      if (shape.examined <= rest.size() || read_to_ >= document_.size()) break;
      const Offset more =
          std::min<size_t>(std::max<size_t>(window_.size(), kMargin), document_.size() - read_to_);
      window_ += document_.Text({read_to_, read_to_ + more});
      read_to_ += more;
    }
    const size_t kept = std::min<size_t>(shape.examined, window_.size() - parsed_);
    char* data = new char[kept];
    std::memcpy(data, window_.data() + parsed_, kept);
    parsed_ += shape.size;
    PassOldBlocks(OldOffset());

    Block& block = document_.NewBlock(
        shape, tree_, shape.role == BlockRole::kOpener ? Reusable(shape.opened) : nullptr);
    block.data = data;
    block.owns_data = true;
    added_.push_back(&block);
    sizes_.push_back(shape.size);
    return block;
  }

  // Maps the end of the text parsed so far to an offset in the old document. An offset inside the
  // inserted text maps to the start of the edit.
  size_t OldOffset() const {
    const size_t end = begin_ + parsed_;
    if (end <= span_.begin) return end;
    return end < span_.begin + inserted_ ? span_.begin : end - inserted_ + span_.size();
  }

  // Marks the old blocks that start before `old_offset` as replaced.
  void PassOldBlocks(size_t old_offset) {
    for (; next_old_ < document_.blocks_.size() && document_.offsets_[next_old_] < old_offset;
         ++next_old_) {
      const Block& block = *document_.blocks_[next_old_];
      if (block.role == BlockRole::kOpener)
        replaced_openers_.push_back(const_cast<Container*>(block.after));
    }
  }

  // If the edit replaced the line that opens a container, such as `library {`, and the new line
  // opens an equal one, returns the old Container, so that the blocks inside need no reparsing.
  // Returns null otherwise.
  Container* Reusable(const Frame& opened) {
    const auto it = std::find_if(replaced_openers_.rbegin(), replaced_openers_.rend(),
                                 [&](const Frame* old) { return *old == opened; });
    if (it == replaced_openers_.rend()) return nullptr;
    Container* container = *it;
    replaced_openers_.erase(std::next(it).base());
    return container;
  }

  bool IsResynchronized(const Container& state) const {
    return begin_ + parsed_ > span_.begin + inserted_ && next_old_ < document_.blocks_.size() &&
           document_.offsets_[next_old_] == OldOffset() && &document_.Before(next_old_) == &state;
  }

  Document& document_;
  const Span span_;
  const size_t inserted_;
  const size_t first_;
  size_t next_old_;  // The index of the first old block that has not been replaced.
  Offset begin_ = 0;
  Offset read_to_ = 0;  // The offset in the old document at which `window_` ends.
  std::string window_;  // A copy of the edited text, starting at `begin_`.
  Offset parsed_ = 0;   // The number of bytes of `window_` parsed so far.
  Tree tree_;
  std::vector<Block*> added_;
  std::vector<Offset> sizes_;
  std::vector<Container*> replaced_openers_;
};

Splice Document::Edit(Span span, std::string_view text) {
  if (size() - span.size() + text.size() > kMaxDocumentSize) {
    throw InputError("the text would be larger than 2 GiB");
  }
  Recycle();
  return Reparser(*this, span, text).Run();
}

}  // namespace graphdef
