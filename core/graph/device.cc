#include "core/graph/device.h"

#include <algorithm>
#include <charconv>

#include "core/syntax/characters.h"

namespace graphdef {
namespace {

bool Take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool TakeName(std::string_view& text, std::string_view& name) {
  name = "";
  if (Take(text, "*")) return true;
  if (text.empty() || !IsLetter(text[0])) return false;
  name = {text.begin(), std::find_if_not(text.begin(), text.end(), IsWordCharacter)};
  return Take(text, name);
}

bool TakeNumber(std::string_view& text, int64_t& number) {
  number = -1;
  if (Take(text, "*")) return true;
  if (text.empty() || !IsDigit(text[0])) return false;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  text.remove_prefix(end - text.data());
  return error == std::errc();
}

bool TakePart(std::string_view& text, Device& device) {
  if (Take(text, "/job:")) return TakeName(text, device.job);
  if (Take(text, "/replica:")) return TakeNumber(text, device.replica);
  if (Take(text, "/task:")) return TakeNumber(text, device.task);
  if (Take(text, "/device:")) {
    device.id = -1;
    return TakeName(text, device.type) && (!Take(text, ":") || TakeNumber(text, device.id));
  }
  if (Take(text, "/cpu:") || Take(text, "/CPU:")) {
    device.type = "CPU";
  } else if (Take(text, "/gpu:") || Take(text, "/GPU:")) {
    device.type = "GPU";
  } else {
    return false;
  }
  return TakeNumber(text, device.id);
}

template <typename T>
bool MergeField(T& into, const T& other, const T& unset) {
  if (into == unset) into = other;
  return other == unset || into == other;
}

}  // namespace

std::optional<Device> ParseDevice(std::string_view text) {
  Device device;
  if (text == "/") return device;
  while (!text.empty()) {
    if (!TakePart(text, device)) return std::nullopt;
  }
  return device;
}

std::string ToString(const Device& device) {
  std::string text;
  if (!device.job.empty()) text.append("/job:").append(device.job);
  if (device.replica >= 0) text.append("/replica:").append(std::to_string(device.replica));
  if (device.task >= 0) text.append("/task:").append(std::to_string(device.task));
  if (!device.type.empty() || device.id >= 0) {
    text.append("/device:").append(device.type.empty() ? "*" : device.type).append(":");
    text.append(device.id >= 0 ? std::to_string(device.id) : "*");
  }
  return text;
}

std::optional<Device> MergeDevices(const Device& a, const Device& b, bool soft) {
  const Device unset;
  Device merged = a;
  if (!MergeField(merged.job, b.job, unset.job) ||
      !MergeField(merged.replica, b.replica, unset.replica) ||
      !MergeField(merged.task, b.task, unset.task)) {
    return std::nullopt;
  }
  const bool types_agree = MergeField(merged.type, b.type, unset.type);
  if (types_agree && MergeField(merged.id, b.id, unset.id)) return merged;
  if (!soft) return std::nullopt;
  if (!types_agree) merged.type = unset.type;
  merged.id = unset.id;
  return merged;
}

}  // namespace graphdef
