#include "core/checkpoint/restored_value.h"

#include <algorithm>
#include <utility>

#include "core/support/input_error.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

class StoredBytes : public ByteSource {
 public:
  StoredBytes(std::shared_ptr<const Checkpoint> checkpoint, const StoredTensor& tensor)
      : checkpoint_(std::move(checkpoint)), tensor_(tensor) {}

  uint64_t size() const override { return tensor_.size; }
  uint64_t identity() const override { return tensor_.size << 32 | tensor_.checksum; }
  void Read(uint64_t offset, std::span<char> out) const override {
    if (out.empty() || checkpoint_->read(tensor_.shard, tensor_.offset + offset, out)) return;
    throw InputError(Quoted(checkpoint_->shards.at(tensor_.shard).file.name) + " cannot be read");
  }

 private:
  std::shared_ptr<const Checkpoint> checkpoint_;
  const StoredTensor& tensor_;
};

// Returns the slice that `spec` names, with a length for every extent. "" is the whole tensor.
Slice ExplicitSlice(std::string_view spec, std::span<const int64_t> dims) {
  Slice slice = ParseSliceSpec(spec).value_or(SliceSpec{.slice = Slice(dims.size())}).slice;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (slice[axis].length == Extent::kWhole) slice[axis] = {0, dims[axis]};
  }
  return slice;
}

// Copies the elements that two slices of one variable have in common.
void CopyShared(std::string_view from, const Slice& have, std::span<char> to, const Slice& want,
                size_t axis = 0) {
  if (axis == want.size()) return static_cast<void>(from.copy(to.data(), to.size()));
  const int64_t begin = std::max(have[axis].start, want[axis].start);
  const int64_t end =
      std::min(have[axis].start + have[axis].length, want[axis].start + want[axis].length);
  for (int64_t index = begin; index < end; ++index) {
    const size_t from_step = from.size() / have[axis].length;
    const size_t to_step = to.size() / want[axis].length;
    CopyShared(from.substr((index - have[axis].start) * from_step, from_step), have,
               to.subspan((index - want[axis].start) * to_step, to_step), want, axis + 1);
  }
}

}  // namespace

std::vector<int64_t> RestoredDims(const RestoredTensor& tensor) {
  std::vector<int64_t> dims;
  for (const Extent extent : ExplicitSlice(tensor.entry.slice, tensor.stored->dims)) {
    dims.push_back(extent.length);
  }
  return dims;
}

std::shared_ptr<const ByteSource> RestoredContent(std::shared_ptr<const Checkpoint> checkpoint,
                                                  const RestoredTensor& tensor) {
  const std::vector<int64_t> dims = RestoredDims(tensor);
  if (tensor.parts.size() == 1 && tensor.parts.front()->dims == dims) {
    return std::make_shared<StoredBytes>(std::move(checkpoint), *tensor.parts.front());
  }
  const StoredTensor& whole = *tensor.stored;
  const int64_t count = Shape{.unknown_rank = false, .dims = dims}.element_count().value_or(0);
  std::string content(count * ElementSize(whole.dtype), '\0');
  const Slice wanted = ExplicitSlice(tensor.entry.slice, whole.dims);
  for (const StoredPart& part : checkpoint->index.PartsOf(tensor.entry.key)) {
    if (std::ranges::count(tensor.parts, part.tensor) == 0) continue;
    const Slice stored = ExplicitSlice(part.slice, whole.dims);
    if (!std::ranges::equal(stored, part.tensor->dims, {}, &Extent::length)) {
      throw InputError("the checkpoint's index is damaged at " + Quoted(tensor.entry.key));
    }
    CopyShared(StoredBytes(checkpoint, *part.tensor).Start(UINT64_MAX), stored, content, wanted);
  }
  return std::make_shared<MemorySource>(std::move(content));
}

}  // namespace graphdef
