// Stores a Document's blocks. Load is in load.cc, Edit is in reparse.cc, and lines and columns are
// in positions.cc.
#include "core/document/document.h"

#include <algorithm>
#include <functional>

#include "core/support/input_error.h"
#include "core/syntax/map_keys.h"

namespace graphdef {

Document::Document(std::shared_ptr<const SourceText> text, FileKind kind, const ByteSource* binary)
    : loaded_(std::move(text)), kind_(kind), binary_(binary) {
  if (loaded_->view().size() > kMaxDocumentSize) throw InputError("the text is larger than 2 GiB");
  if (!loaded_->is_mapped()) permanent_ = loaded_->view();
  root_.message = RootMessage(kind);
}

Document::~Document() {
  retired_blocks_.insert(retired_blocks_.end(), blocks_.begin(), blocks_.end());
  for (const Block* block : retired_blocks_) {
    if (block->owns_data) delete[] block->data;
  }
}

void Document::Describe(const BlockShape& shape, const Tree& tree, Container* opened,
                        Block& block) {
  block.role = shape.role;
  block.after = static_cast<const Container*>(shape.frame);
  block.lookahead = shape.examined - shape.size;
  block.has_problems = !tree.problems.empty();
  block.damaged = tree.damaged;
  block.may_have_comment = tree.text.find('#') != std::string_view::npos;
  if (const FieldInfo* info = tree.field().info()) {
    block.field_index = static_cast<int8_t>(info->index);
    if (info->is_map && !tree.damaged) block.key_hash = HashOfKey(tree.field());
  }
  if (opened == nullptr) return;
  static_cast<Frame&>(*opened) = shape.opened;
  opened->opener = &block;
  block.after = opened;
}

Block& Document::NewBlock(const BlockShape& shape, const Tree& tree, Container* reused) {
  const auto take = [&]<typename T>(std::vector<T*>& free) -> T& {
    if (free.empty()) return arenas_[0].New<T>();
    T& item = *free.back();
    free.pop_back();
    return item = T();
  };
  Block& block = take(free_blocks_);
  const bool needs_container = shape.role == BlockRole::kOpener && reused == nullptr;
  Describe(shape, tree, needs_container ? &take(free_containers_) : reused, block);
  longest_lookahead_ = std::max(longest_lookahead_, block.lookahead);
  has_calculator_ |= shape.has_calculator;
  return block;
}

void Document::Recycle() {
  for (const Block* block : retired_blocks_) {
    if (block->owns_data) delete[] block->data;
    free_blocks_.push_back(const_cast<Block*>(block));
  }
  for (const Container* container : retired_containers_) {
    free_containers_.push_back(const_cast<Container*>(container));
  }
  retired_blocks_.clear();
  retired_containers_.clear();
}

void Document::Replace(size_t first, size_t end, const std::vector<Block*>& blocks,
                       const std::vector<Offset>& sizes) {
  std::erase_if(non_ascii_,
                [&](const Block* block) { return block->index >= first && block->index < end; });
  auto next_non_ascii =
      std::partition_point(non_ascii_.begin(), non_ascii_.end(),
                           [&](const Block* block) { return block->index < first; });
  const Offset old_end_offset = offsets_[end];
  const uint32_t old_end_line = lines_[end];
  const size_t new_end = first + blocks.size();
  const auto resize = [&](auto& items, size_t at) {
    if (new_end < end) items.erase(items.begin() + at, items.begin() + at + (end - new_end));
    if (new_end > end) items.insert(items.begin() + at, new_end - end, {});
  };
  resize(blocks_, first);
  resize(offsets_, first + 1);
  resize(lines_, first + 1);
  std::vector<const Block*> non_ascii;
  for (size_t i = first; i < new_end; ++i) {
    Block& block = *blocks[i - first];
    const TextMeasure measure = Measure({block.data, sizes[i - first]});
    block.index = i;
    block.ascii = measure.ascii;
    blocks_[i] = &block;
    offsets_[i + 1] = offsets_[i] + sizes[i - first];
    lines_[i + 1] = lines_[i] + measure.line_breaks;
    if (!block.ascii) non_ascii.push_back(&block);
  }
  non_ascii_.insert(next_non_ascii, non_ascii.begin(), non_ascii.end());
  const auto shift = [&](std::vector<uint32_t>& values, uint32_t old_value) {
    const uint32_t delta = values[new_end] - old_value;  // May wrap around, to shift values down.
    if (delta == 0) return;
    for (uint32_t& value : std::span(values).subspan(new_end + 1)) value += delta;
  };
  shift(offsets_, old_end_offset);
  shift(lines_, old_end_line);
  if (new_end != end) {
    for (size_t i = new_end; i < blocks_.size(); ++i) const_cast<Block*>(blocks_[i])->index = i;
  }
  cursor_ = large_block_cursor_ = line_cursor_ = {};
}

std::string Document::Text(Span span) const {
  span.end = std::min(span.end, size());
  std::string text;
  if (span.begin >= span.end) return text;
  text.reserve(span.size());
  for (size_t i = BlockAt(span.begin).index; text.size() < span.size(); ++i) {
    const Offset at = span.begin + text.size();
    text += TextOf(*blocks_[i]).substr(at - offsets_[i], span.end - at);
  }
  return text;
}

bool Document::IsPermanent(std::string_view text) const {
  const std::less_equal<> not_after;
  return not_after(permanent_.data(), text.data()) &&
         not_after(text.data(), permanent_.data() + permanent_.size());
}

const Block& Document::BlockAt(Offset offset) const {
  return *blocks_[std::upper_bound(offsets_.begin(), offsets_.end() - 1, offset) -
                  offsets_.begin() - 1];
}

Span Document::SpanOf(const Container& container) const {
  if (container.opener == nullptr) return {0, size()};
  const auto is_inside = [&](const Container* inner) {
    while (inner != nullptr && inner != &container) inner = inner->outer();
    return inner != nullptr;
  };
  size_t end = container.opener->index + 1;
  while (end < blocks_.size() && blocks_[end]->role != BlockRole::kEnd &&
         is_inside(blocks_[end]->after) &&
         (blocks_[end]->role != BlockRole::kOpener || is_inside(blocks_[end]->after->outer()))) {
    ++end;
  }
  if (end < blocks_.size() && blocks_[end]->role == BlockRole::kCloser) ++end;
  return {offsets_[container.opener->index], offsets_[end]};
}

Tree Document::Parse(const Block& block, ParseOptions options) const {
  options.binary = binary_;
  const Span span = SpanOf(block);
  const size_t readable =
      std::min<size_t>(size_t{span.size()} + block.lookahead, size() - span.begin);
  Tree tree;
  tree.records.reserve(32);
  ParseBlock({block.data, readable}, span.begin, Before(block.index), options, tree);
  return tree;
}

}  // namespace graphdef
