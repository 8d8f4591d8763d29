#include "core/support/source_set.h"

#include <algorithm>
#include <utility>

namespace graphdef {

class SourceSet::Concatenation : public ByteSource {
 public:
  explicit Concatenation(uint64_t identity) : identity_(identity) {}

  uint64_t size() const override { return ends_.empty() ? 0 : ends_.back(); }
  uint64_t identity() const override { return identity_; }

  void Read(uint64_t offset, std::span<char> out) const override {
    for (size_t at = std::ranges::upper_bound(ends_, offset) - ends_.begin(); !out.empty(); ++at) {
      const size_t count = std::min<uint64_t>(out.size(), ends_[at] - offset);
      pieces_[at]->Read(offset - (ends_[at] - pieces_[at]->size()), out.first(count));
      out = out.subspan(count);
      offset += count;
    }
  }

  void Append(std::shared_ptr<const ByteSource> piece) {
    ends_.push_back(size() + piece->size());
    pieces_.push_back(std::move(piece));
  }

 private:
  uint64_t identity_;
  std::vector<std::shared_ptr<const ByteSource>> pieces_;
  std::vector<uint64_t> ends_;
};

void SourceSet::AddFile(std::shared_ptr<const ByteSource> file) {
  if (file != nullptr) parts_.push_back(std::move(file));
}

SourceSet::Place SourceSet::Append(std::shared_ptr<const ByteSource> bytes) {
  // A handle's offset has 32 bits.
  if (last_ == nullptr || last_->size() + bytes->size() > UINT32_MAX) {
    // The identity differs from that of every earlier part, including those of a nested set.
    auto part = std::make_shared<Concatenation>(reinterpret_cast<uintptr_t>(this) + parts_.size());
    last_ = part.get();
    parts_.push_back(std::move(part));
  }
  const Place place{last_, static_cast<uint32_t>(last_->size())};
  last_->Append(std::move(bytes));
  return place;
}

}  // namespace graphdef
