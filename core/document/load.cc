// Splits a text into blocks, on several cores. The parser's whole state between two blocks is an
// offset and the open container. So a thread can guess that state further down the text and parse
// from there, and its blocks are exact if the blocks before them end in the guessed state.
#include <algorithm>
#include <array>
#include <atomic>
#include <vector>

#include "core/document/document.h"
#include "core/support/parallel.h"
#include "core/syntax/characters.h"

namespace graphdef {

class Loader {
 public:
  Loader(Document& document, BlockSink* sink)
      : document_(document),
        sink_(sink),
        text_(document.loaded_->view()),
        chunk_size_(std::clamp<size_t>(text_.size() / 16, 256, kLargestChunk)) {}

  void Run() {
    if (IsWorthAThread(text_.size())) {
      ParseUpTo(chunk_size_ / 4);
      while (document_.size() + chunk_size_ < text_.size()) ParseWithGuess(CurrentGuess());
    }
    ParseUpTo(text_.size() + 1);
  }

 private:
  // A chunk fits in a core's cache, and a page-out is rare enough for its cost not to matter.
  static constexpr size_t kLargestChunk = 128 << 10;
  static constexpr size_t kPageOutSize = 1 << 20;
  static constexpr size_t kDeepestIndent = 64;
  // The slot in `batches_` for text that is parsed without a guess. Guesses use the lower ones.
  static constexpr size_t kInOrderSlot = OrderedWork::kWindow;

  // The assumption that each occurrence of `lead` before a letter is followed by a field of
  // `container`, or of one like it, such as the next function. `lead` is the last byte of the block
  // before, and then the indentation.
  struct Guess {
    const Container* container = nullptr;
    std::string_view lead;

    bool Fits(const Container& open) const {
      return container != nullptr && Frame(*container) == Frame(open);
    }
  };

  struct ParsedBlock {
    Block* block = nullptr;
    Offset size = 0;
    TextMeasure measure;
  };

  struct alignas(kCacheLine) Batch {
    std::vector<ParsedBlock> blocks;
    Span span;
    const Container* open = nullptr;  // The container that is open after the last block.
    bool has_calculator = false;

    bool is_last() const { return !blocks.empty() && blocks.back().block->role == BlockRole::kEnd; }
  };

  struct alignas(kCacheLine) Parser {
    Tree tree;
    size_t prefetched = 0;
  };

  const Container& open() const { return document_.Before(document_.blocks_.size()); }

  bool is_over() const {
    return !document_.blocks_.empty() && document_.blocks_.back()->role == BlockRole::kEnd;
  }

  // Expects more blocks like the last field. A closer and an opener may have followed it.
  Guess CurrentGuess() const {
    const std::span<const Block* const> blocks = document_.blocks();
    for (size_t back = 1; back <= 3 && back < blocks.size(); ++back) {
      const Block& block = *blocks[blocks.size() - back];
      const std::string_view text = document_.TextOf(block);
      const size_t indent = text.find_first_not_of(" \t");
      if (block.role == BlockRole::kField && indent < kDeepestIndent && IsLetter(text[indent]))
        return {block.after, text_.substr(document_.SpanOf(block).begin - 1, 1 + indent)};
    }
    return {};
  }

  // Adds at least one more chunk, and goes on until the text calls for another guess.
  void ParseWithGuess(const Guess& guess) {
    const size_t base = document_.size();
    const auto chunk_end = [&](size_t chunk) { return base + (chunk + 1) * chunk_size_; };
    const auto prepare = [&](size_t chunk, size_t thread) {
      ParseAhead(guess, chunk_end(chunk), thread, chunk % OrderedWork::kWindow);
    };
    const auto commit = [&](size_t chunk, bool is_prepared) {
      if (is_prepared) AddIfRight(guess, chunk % OrderedWork::kWindow);
      ParseUpTo(chunk_end(chunk));
      const Guess next = CurrentGuess();
      return next.container == nullptr || (guess.Fits(*next.container) && next.lead == guess.lead);
    };
    RunInOrder(/*in_parallel=*/guess.container != nullptr,
               {(text_.size() - base) / chunk_size_, prepare, commit});
  }

  // Parses the blocks that start in the chunk that ends at `end`, from the first guessed start.
  void ParseAhead(const Guess& guess, size_t end, size_t thread, size_t slot) {
    Batch& batch = Start(slot, end, *guess.container);
    // A wrong guess can parse far, as can a huge block. Skipping what they read keeps the time
    // linear.
    if (end > far_parse_begin_ && end <= far_parse_end_) return;
    const std::string_view text = text_.substr(0, end);
    for (size_t at = end - chunk_size_ - 1; (at = text.find(guess.lead, at)) != text.npos; ++at) {
      if (at + guess.lead.size() == end || !IsLetter(text[at + guess.lead.size()])) continue;
      batch.span.begin = batch.span.end = at + 1;
      break;
    }
    while (!batch.is_last() && batch.span.end < end) {
      const Offset lookahead = ParseNext(thread, slot).lookahead;
      if (batch.span.end + lookahead <= end + chunk_size_) continue;
      far_parse_begin_ = end;
      far_parse_end_ = batch.span.end + lookahead;
    }
  }

  void AddIfRight(const Guess& guess, size_t slot) {
    const Batch& batch = batches_[slot];
    if (batch.blocks.empty()) return;
    ParseUpTo(batch.span.begin);
    if (is_over() || document_.size() != batch.span.begin || !guess.Fits(open())) return;
    for (const ParsedBlock& parsed : batch.blocks) {
      Block& block = *parsed.block;
      if (block.after == guess.container) block.after = &open();
      if (block.role == BlockRole::kOpener && block.after->parent == guess.container)
        const_cast<Container*>(block.after)->parent = &open();
    }
    Add(slot);
  }

  // Parses and adds blocks until the document ends at `offset` or later.
  void ParseUpTo(size_t offset) {
    while (!is_over() && document_.size() < offset) {
      const Batch& batch = Start(kInOrderSlot, document_.size(), open());
      const size_t end = std::min(offset, document_.size() + kLargestChunk);
      while (!batch.is_last() && batch.span.end < end) ParseNext(0, kInOrderSlot);
      Add(kInOrderSlot);
    }
  }

  Batch& Start(size_t slot, Offset offset, const Container& container) {
    if (sink_ != nullptr) sink_->Start(slot);
    Batch& batch = batches_[slot];
    batch.blocks.clear();
    batch.span = {offset, offset};
    batch.open = &container;
    batch.has_calculator = false;
    return batch;
  }

  const Block& ParseNext(size_t thread, size_t slot) {
    Batch& batch = batches_[slot];
    Tree& tree = parsers_[thread].tree;
    Prefetch(batch.span.end, parsers_[thread].prefetched);
    const ParseOptions options{.memo = sink_ != nullptr ? &sink_->memo(thread) : nullptr,
                               .binary = document_.binary_};
    const BlockShape shape =
        ParseBlock(text_.substr(batch.span.end), batch.span.end, *batch.open, options, tree);
    Arena& arena = document_.arenas_[thread];
    auto& block = arena.New<Block>();
    Document::Describe(shape, tree,
                       shape.role == BlockRole::kOpener ? &arena.New<Container>() : nullptr, block);
    block.data = tree.text.data();
    batch.blocks.push_back({&block, shape.size, Measure({block.data, shape.size})});
    batch.span.end += shape.size;
    batch.open = block.after;
    batch.has_calculator |= shape.has_calculator;
    if (sink_ != nullptr) sink_->Read(block, tree, thread, slot);
    return block;
  }

  // The processor's own prefetching stops at the end of each page.
  void Prefetch(size_t offset, size_t& prefetched) const {
    constexpr size_t kDistance = 2048;
    const size_t end = std::min(offset + kDistance, text_.size());
    for (prefetched = std::clamp(prefetched, offset, end); prefetched < end;
         prefetched += kCacheLine)
      __builtin_prefetch(&text_[prefetched]);
  }

  void Add(size_t slot) {
    Document& document = document_;
    const size_t first = document.blocks_.size();
    for (const auto& [block, size, measure] : batches_[slot].blocks) {
      block->index = document.blocks_.size();
      block->ascii = measure.ascii;
      document.blocks_.push_back(block);
      document.offsets_.push_back(document.size() + size);
      document.lines_.push_back(document.lines_.back() + measure.line_breaks);
      if (!measure.ascii) document.non_ascii_.push_back(block);
      document.longest_lookahead_ = std::max(document.longest_lookahead_, block->lookahead);
    }
    document.has_calculator_ |= batches_[slot].has_calculator;
    if (sink_ != nullptr) sink_->Add(document.blocks().subspan(first), slot);
    if (document.size() - paged_out_ < kPageOutSize) return;
    document.loaded_->PageOut(text_.substr(paged_out_, document.size() - paged_out_));
    paged_out_ = document.size();
  }

  Document& document_;
  BlockSink* const sink_;
  const std::string_view text_;
  const size_t chunk_size_;
  std::array<Batch, BlockSink::kBatches> batches_;
  std::array<Parser, BlockSink::kThreads> parsers_;
  // The text that the latest long ParseAhead read past its chunk. It only saves work, so the two
  // ends need not be read together.
  std::atomic<size_t> far_parse_begin_ = 0;
  std::atomic<size_t> far_parse_end_ = 0;
  size_t paged_out_ = 0;
};

void Document::Load(BlockSink* sink) {
  // This estimate is enough for nearly any graph. Reserving too much is free, because the unused
  // pages are never touched.
  const size_t likely_blocks = loaded_->view().size() / 100 + 2;
  blocks_.reserve(likely_blocks);
  offsets_.reserve(likely_blocks);
  lines_.reserve(likely_blocks);
  Loader(*this, sink).Run();
  bytes_parsed_ += size();
}

}  // namespace graphdef
