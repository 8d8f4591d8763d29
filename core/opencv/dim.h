// A dimension of a blob, as a function of the image that the program feeds. OpenCV ignores a
// Placeholder's shape, so two dimensions clash only if no image makes them equal. A Dim holds its
// value for each of a few hundred sample images, which keeps strides and rounding exact.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace graphdef::opencv {

enum class Fit : uint8_t {
  kPossible,
  kNotAsDeclared,   // Some image fits, but not the one that the Placeholder declares.
  kOnlyTinyImages,  // Strides differ, which shows as soon as the image is larger than they are.
  kNever,
};

// The dimensions that a Placeholder declares. Each is 0 or less if it is not declared.
struct DeclaredImage {
  int64_t batch = 0;
  int64_t channels = 0;
  int64_t height = 0;
  int64_t width = 0;
};

class Dim {
 public:
  Dim() = default;  // An unknown dimension.
  // A value below 1 gives an unknown dimension.
  Dim(int64_t value);  // NOLINT(google-explicit-constructor)

  // Returns the batch, channels, height and width of the image itself.
  static std::vector<Dim> OfImage(const DeclaredImage& declared);
  // Returns the size of the image for which example() holds, as in "300x300".
  static std::string ExampleSize(const DeclaredImage& declared);

  bool is_known() const { return constant_ > 0 || samples_ != nullptr; }
  bool varies() const { return samples_ != nullptr; }
  // Returns the value for the declared image, or else for a typical one. It is -1 if unknown.
  int64_t example() const;
  // Returns the value if it is the same for all images that fit the declaration, or else -1.
  int64_t declared() const { return !varies() || is_declared_ ? example() : -1; }

  // `function` returns 0 or less for an image that the layer cannot take.
  Dim Map(const std::function<int64_t(int64_t)>& function) const;
  static Dim Combine(const Dim& a, const Dim& b,
                     const std::function<int64_t(int64_t, int64_t)>& function);
  // Returns for which images `test` holds. Use it for channels, whose values are all sampled.
  Fit Satisfies(const std::function<bool(int64_t)>& test) const;

  friend Fit Compare(const Dim& a, const Dim& b);

 private:
  int64_t At(size_t sample) const { return varies() ? (*samples_)[sample] : constant_; }
  static Dim FromSamples(std::vector<int64_t> samples, bool is_declared);

  int64_t constant_ = 0;
  std::shared_ptr<const std::vector<int64_t>> samples_;  // 0 stands for an image that fails.
  bool is_declared_ = true;
};

Dim operator+(const Dim& a, const Dim& b);
Dim operator*(const Dim& a, const Dim& b);
Dim Product(std::span<const Dim> dims);

// Returns for which images the two dimensions are equal.
Fit Compare(const Dim& a, const Dim& b);

}  // namespace graphdef::opencv
