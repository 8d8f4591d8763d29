// Device names, as TensorFlow's runtime reads and merges them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace graphdef {

// Empty and -1 mean unset. Views the parsed text.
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
std::string ToString(const Device& device);  // the canonical form

// Absent on a conflict. With `soft`, a conflict of type or id clears the field instead.
std::optional<Device> MergeDevices(const Device& a, const Device& b, bool soft = false);

}  // namespace graphdef
