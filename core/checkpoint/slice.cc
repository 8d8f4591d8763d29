#include "core/checkpoint/slice.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>

namespace graphdef {
namespace {

bool Consume(std::string_view& text, char expected) {
  if (!text.starts_with(expected)) return false;
  text.remove_prefix(1);
  return true;
}

bool ConsumeNumber(std::string_view& text, int64_t& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  text.remove_prefix(end - text.data());
  return error == std::errc();
}

int64_t EndOf(Extent extent, int64_t dim) {
  return extent.length == Extent::kWhole ? dim : extent.start + extent.length;
}

// Appends a signed number in TensorFlow's OrderedCode: big-endian, 7 bits to a byte, after as many
// marker bits as it has bytes.
void AppendOrdered(int64_t value, std::string& key) {
  const int size = std::bit_width(static_cast<uint64_t>(value < 0 ? ~value : value)) / 7 + 1;
  for (int i = 0; i < size; ++i) {
    const int64_t byte = value >> std::min(8 * (size - 1 - i), 63);
    const int marker = 0xff00 >> std::clamp(size - 8 * i, 0, 8);
    key += static_cast<char>(byte ^ marker);
  }
}

}  // namespace

std::optional<SliceSpec> ParseSliceSpec(std::string_view text) {
  SliceSpec spec;
  while (text.find(' ') != std::string_view::npos) {
    if (!ConsumeNumber(text, spec.full_dims.emplace_back()) || !Consume(text, ' ')) return {};
  }
  do {
    Extent& extent = spec.slice.emplace_back();
    if (Consume(text, '-')) continue;
    if (!ConsumeNumber(text, extent.start) || !Consume(text, ',') ||
        !ConsumeNumber(text, extent.length)) {
      return {};
    }
  } while (Consume(text, ':'));
  if (!text.empty() || !FitsIn(spec.slice, spec.full_dims)) return {};
  return spec;
}

std::string ToString(const SliceSpec& spec) {
  std::string text;
  for (const int64_t dim : spec.full_dims) text += fmt::format("{} ", dim);
  for (const Extent& extent : spec.slice) {
    if (&extent != spec.slice.data()) text += ':';
    text +=
        extent.length == Extent::kWhole ? "-" : fmt::format("{},{}", extent.start, extent.length);
  }
  return text;
}

bool FitsIn(const Slice& slice, std::span<const int64_t> dims) {
  return std::ranges::equal(slice, dims, [](Extent extent, int64_t dim) {
    return extent.start >= 0 && extent.start <= dim && extent.length >= Extent::kWhole &&
           extent.length <= dim - extent.start;
  });
}

uint64_t SharedElements(const Slice& a, const Slice& b, std::span<const int64_t> dims) {
  uint64_t count = 1;
  for (size_t i = 0; i < dims.size(); ++i) {
    const int64_t end = std::min(EndOf(a[i], dims[i]), EndOf(b[i], dims[i]));
    count *= std::max<int64_t>(end - std::max(a[i].start, b[i].start), 0);
  }
  return count;
}

std::string SliceKey(std::string_view key, const Slice& slice) {
  std::string encoded(1, '\0');
  for (const char byte : key) {
    encoded += byte;
    if (byte == '\0' || byte == '\xff') encoded += static_cast<char>(~byte);
  }
  encoded += {'\0', '\1'};
  // The rank follows its own size in bytes.
  encoded +=
      slice.empty() ? std::string(1, '\0') : std::string{'\1', static_cast<char>(slice.size())};
  for (const Extent extent : slice) {
    AppendOrdered(extent.start, encoded);
    AppendOrdered(extent.length, encoded);
  }
  return encoded;
}

}  // namespace graphdef
