#include "core/opencv/dim.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>

namespace graphdef::opencv {
namespace {

// Sample 0 is the example. Samples 1 to kSquares are single square images of that size. The others
// vary the batch, the channels and the two sides independently, and the last few are very large.
constexpr size_t kSquares = 320;
constexpr size_t kSamples = 384;
constexpr size_t kLargeSamples = 4;
constexpr size_t kLargestTinyImage = 32;
constexpr int64_t kTypicalSize = 300;
// OpenCV counts elements in an int. The limit also keeps the product of two values in range.
constexpr int64_t kLargestDim = INT32_MAX;

int64_t InRange(int64_t value) { return value > 0 && value <= kLargestDim ? value : 0; }
int64_t DeclaredOr(int64_t declared, int64_t otherwise) {
  return InRange(declared) > 0 ? declared : otherwise;
}

DeclaredImage SampleImage(size_t sample, const DeclaredImage& declared) {
  const auto n = static_cast<int64_t>(sample);
  if (sample == 0) {
    return {DeclaredOr(declared.batch, 1), declared.channels,
            DeclaredOr(declared.height, kTypicalSize), DeclaredOr(declared.width, kTypicalSize)};
  }
  if (sample <= kSquares) return {1, declared.channels, n, n};
  if (sample + kLargeSamples >= kSamples) {
    const int64_t size = int64_t{256} << (kSamples - sample);
    return {1, declared.channels, size, size};
  }
  // An image that OpenCV reads has 1, 3 or 4 channels, whatever the Placeholder says.
  constexpr std::array<int64_t, 3> kChannels{1, 3, 4};
  return {1 + n % 4, kChannels.at(sample % 3), 1 + n * 37 % 331, 1 + n * 101 % 317};
}

}  // namespace

Dim::Dim(int64_t value) : constant_(InRange(value)) {}

std::vector<Dim> Dim::OfImage(const DeclaredImage& declared) {
  std::vector<Dim> dims;
  for (const auto member : {&DeclaredImage::batch, &DeclaredImage::channels, &DeclaredImage::height,
                            &DeclaredImage::width}) {
    std::vector<int64_t> samples(kSamples);
    for (size_t i = 0; i < kSamples; ++i) samples[i] = InRange(SampleImage(i, declared).*member);
    dims.push_back(FromSamples(std::move(samples), InRange(declared.*member) > 0));
  }
  if (InRange(declared.channels) == 0) dims[1] = {};
  return dims;
}

std::string Dim::ExampleSize(const DeclaredImage& declared) {
  const DeclaredImage image = SampleImage(0, declared);
  return fmt::format("{}x{}", image.height, image.width);
}

Dim Dim::FromSamples(std::vector<int64_t> samples, bool is_declared) {
  // A few samples say too little about the images that were not tried.
  constexpr int64_t kFewest = 32;
  if (std::ssize(samples) - std::ranges::count(samples, 0) < kFewest) return {};
  const int64_t largest = std::ranges::max(samples);
  if (std::ranges::all_of(samples, [&](int64_t value) { return value == 0 || value == largest; }))
    return largest;
  Dim dim;
  dim.samples_ = std::make_shared<const std::vector<int64_t>>(std::move(samples));
  dim.is_declared_ = is_declared;
  return dim;
}

int64_t Dim::example() const { return At(0) > 0 ? At(0) : -1; }

Dim Dim::Map(const std::function<int64_t(int64_t)>& function) const {
  return Combine(*this, 1, [&](int64_t value, int64_t /*one*/) { return function(value); });
}

Dim Dim::Combine(const Dim& a, const Dim& b,
                 const std::function<int64_t(int64_t, int64_t)>& function) {
  if (!a.is_known() || !b.is_known()) return {};
  if (!a.varies() && !b.varies()) return function(a.constant_, b.constant_);
  std::vector<int64_t> samples(kSamples);
  for (size_t i = 0; i < kSamples; ++i) {
    if (a.At(i) > 0 && b.At(i) > 0) samples[i] = InRange(function(a.At(i), b.At(i)));
  }
  if (a.varies() && !b.varies() && samples == *a.samples_) return a;
  return FromSamples(std::move(samples), a.is_declared_ && b.is_declared_);
}

Fit Dim::Satisfies(const std::function<bool(int64_t)>& test) const {
  if (!varies()) return !is_known() || test(constant_) ? Fit::kPossible : Fit::kNever;
  if (std::ranges::none_of(*samples_, [&](int64_t value) { return value > 0 && test(value); }))
    return Fit::kNever;
  return declared() > 0 && !test(declared()) ? Fit::kNotAsDeclared : Fit::kPossible;
}

Dim operator+(const Dim& a, const Dim& b) { return Dim::Combine(a, b, std::plus()); }
Dim operator*(const Dim& a, const Dim& b) { return Dim::Combine(a, b, std::multiplies()); }

Dim Product(std::span<const Dim> dims) {
  return std::accumulate(dims.begin(), dims.end(), Dim(1), std::multiplies());
}

Fit Compare(const Dim& a, const Dim& b) {
  if (!a.is_known() || !b.is_known()) return Fit::kPossible;
  if (!a.varies() && !b.varies()) return a.constant_ == b.constant_ ? Fit::kPossible : Fit::kNever;
  if (!a.varies()) return Compare(b, a);
  if (a.samples_ == b.samples_) return Fit::kPossible;
  const bool declared_differs = a.declared() > 0 && b.declared() > 0 && a.At(0) != b.At(0);
  const Fit otherwise = declared_differs ? Fit::kNotAsDeclared : Fit::kPossible;
  if (!b.varies()) {
    // An image that was not sampled may give any larger multiple of the common factor.
    const int64_t factor = std::accumulate(a.samples_->begin(), a.samples_->end(), int64_t{0},
                                           std::gcd<int64_t, int64_t>);
    return b.constant_ % factor != 0 ? Fit::kNever : otherwise;
  }
  // If the difference changes its sign, it may be zero for an image that was not sampled.
  struct Signs {
    bool not_less = false;
    bool not_greater = false;
    bool has_one_sign() const { return not_less != not_greater; }
  } all, large;
  for (size_t i = 0; i < kSamples; ++i) {
    if (a.At(i) == 0 || b.At(i) == 0) continue;
    for (Signs* signs : {&all, &large}) {
      if (signs == &large && i > 0 && (i <= kLargestTinyImage || i > kSquares)) continue;
      signs->not_less |= a.At(i) >= b.At(i);
      signs->not_greater |= a.At(i) <= b.At(i);
    }
  }
  if (all.has_one_sign()) return Fit::kNever;
  return large.has_one_sign() && !declared_differs ? Fit::kOnlyTinyImages : otherwise;
}

}  // namespace graphdef::opencv
