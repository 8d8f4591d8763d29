// Stores a Document's blocks. Edit is in reparse.cc, and lines and columns are in positions.cc.
#include "core/document/document.h"

#include <algorithm>
#include <array>
#include <functional>

#include "core/support/input_error.h"
#include "core/support/parallel.h"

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

// Consecutive blocks, on their way from the parser to the document and its sink.
struct alignas(kCacheLine) Document::Batch {
  std::vector<Block*> blocks;
  Span span;
};

void Document::Load(BlockSink* sink) {
  // A batch fits in a core's cache, and a page-out is rare enough for its cost not to matter.
  constexpr Offset kBatchSize = 64 << 10;
  constexpr Offset kPageOutSize = 1 << 20;
  const std::string_view text = loaded_->view();
  const ParseOptions options{.memo = sink != nullptr ? &sink->memo() : nullptr, .binary = binary_};
  // This estimate is enough for nearly any graph. Reserving too much is free, because the unused
  // pages are never touched.
  const size_t likely_blocks = text.size() / 100 + 2;
  blocks_.reserve(likely_blocks);
  offsets_.reserve(likely_blocks);
  lines_.reserve(likely_blocks);

  std::array<Batch, kPipelineSlots> batches;
  auto parse = [&, tree = Tree(), parsed = Offset{0}, index = uint32_t{0},
                open = static_cast<const Container*>(&root_)](size_t slot) mutable {
    Batch& batch = batches[slot];
    batch.blocks.clear();
    batch.span.begin = parsed;
    bool is_over = false;
    while (!is_over && parsed - batch.span.begin < kBatchSize) {
      const BlockShape shape = ParseBlock(text.substr(parsed), parsed, *open, options, tree);
      Block& block = NewBlock(shape, tree);
      block.data = tree.text.data();
      block.index = index++;
      batch.blocks.push_back(&block);
      if (sink != nullptr) sink->Read(block, tree, slot);
      parsed += shape.size;
      open = block.after;
      is_over = block.role == BlockRole::kEnd;
    }
    batch.span.end = parsed;
    return !is_over;
  };
  auto add = [&, paged_out = Offset{0}](size_t slot) mutable {
    const size_t first = blocks_.size();
    Append(batches[slot]);
    if (sink != nullptr) sink->Add(blocks().subspan(first), slot);
    if (size() - paged_out < kPageOutSize) return;
    loaded_->PageOut(text.substr(paged_out, size() - paged_out));
    paged_out = size();
  };
  RunPipeline(IsWorthAThread(text.size()), parse, add);
  bytes_parsed_ += text.size();
}

void Document::Append(const Batch& batch) {
  const char* const batch_end = batch.blocks.front()->data + batch.span.size();
  for (size_t i = 0; i < batch.blocks.size(); ++i) {
    Block& block = *batch.blocks[i];
    const char* end = i + 1 < batch.blocks.size() ? batch.blocks[i + 1]->data : batch_end;
    const std::string_view text(block.data, end);
    const TextMeasure measure = Measure(text);
    blocks_.push_back(&block);
    offsets_.push_back(size() + text.size());
    lines_.push_back(lines_.back() + measure.line_breaks);
    if (measure.ascii) continue;
    block.ascii = false;
    non_ascii_.push_back(&block);
  }
}

Block& Document::NewBlock(const BlockShape& shape, const Tree& tree, Container* reused) {
  const auto take = [&]<typename T>(std::vector<T*>& free) -> T& {
    if (free.empty()) return arena_.New<T>();
    T& item = *free.back();
    free.pop_back();
    return item = T();
  };
  Block& block = take(free_blocks_);
  block.role = shape.role;
  block.after = static_cast<const Container*>(shape.frame);
  block.lookahead = shape.examined - shape.size;
  block.has_problems = !tree.problems.empty();
  block.damaged = tree.damaged;
  block.may_have_comment = tree.text.find('#') != std::string_view::npos;
  if (const FieldInfo* info = tree.field().info())
    block.field_index = static_cast<int8_t>(info->index);
  if (shape.role == BlockRole::kOpener) {
    Container& container = reused != nullptr ? *reused : take(free_containers_);
    static_cast<Frame&>(container) = shape.opened;
    container.opener = &block;
    block.after = &container;
  }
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
