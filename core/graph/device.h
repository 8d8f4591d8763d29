// Parses and merges device names the way TensorFlow's runtime does.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace graphdef {

// A parsed device name. An empty string or -1 means that the field is unset. The strings point into
// the parsed text.
struct Device {
  std::string_view job;
  int64_t replica = -1;
  int64_t task = -1;
  std::string_view type;
  int64_t id = -1;

  bool empty() const { return *this == Device(); }
  bool operator==(const Device&) const = default;
};

std::optional<Device> ParseDevice(std::string_view text);
std::string ToString(const Device& device);  // Returns the canonical form of the name.

// Merges two device names, or returns nullopt if they conflict. With `soft` (soft placement),
// conflicting ids clear the id, and conflicting types clear both the type and the id.
std::optional<Device> MergeDevices(const Device& a, const Device& b, bool soft = false);

}  // namespace graphdef
