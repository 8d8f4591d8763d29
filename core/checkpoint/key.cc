#include "core/checkpoint/key.h"

#include <algorithm>
#include <span>

#include "core/syntax/characters.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

constexpr std::string_view kAttributesMarker = ".ATTRIBUTES";
constexpr std::string_view kSlotMarker = ".OPTIMIZER_SLOT";

std::vector<std::string_view> Segments(std::string_view key) {
  std::vector<std::string_view> segments;
  for (size_t slash = key.find('/'); slash != std::string_view::npos; slash = key.find('/')) {
    segments.push_back(key.substr(0, slash));
    key.remove_prefix(slash + 1);
  }
  segments.push_back(key);
  return segments;
}

// Decodes `..` to `.` and `.S` to `/`. The scan goes left to right, because `..S` means `.S`.
std::string Unescaped(std::string_view segment) {
  std::string name;
  while (!segment.empty()) {
    const bool escape = segment.starts_with("..") || segment.starts_with(".S");
    name += segment.starts_with(".S") ? '/' : segment.front();
    segment.remove_prefix(escape ? 2 : 1);
  }
  return name;
}

std::vector<std::string> PathOf(std::span<const std::string_view> segments) {
  if (segments.size() == 1 && segments.front().empty()) return {};  // the root object
  std::vector<std::string> path;
  for (const std::string_view segment : segments) path.push_back(Unescaped(segment));
  return path;
}

}  // namespace

std::optional<CheckpointKey> DecodeCheckpointKey(std::string_view key) {
  const std::vector<std::string_view> segments = Segments(key);
  const auto attributes = std::ranges::find(segments, kAttributesMarker);
  if (attributes == segments.end() || attributes == segments.begin()) return std::nullopt;

  CheckpointKey decoded;
  const auto slot = std::find(segments.begin(), attributes, kSlotMarker);
  decoded.object = PathOf({segments.begin(), slot});
  if (attributes - slot >= 2) {
    decoded.slot = {PathOf({slot + 1, attributes - 1}), Unescaped(*(attributes - 1))};
  }
  for (auto part = attributes + 1; part != segments.end(); ++part) {
    decoded.attribute += (part == attributes + 1 ? "" : "/") + Unescaped(*part);
  }
  return decoded;
}

std::string PythonPath(const std::vector<std::string>& path) {
  std::string text = "root";
  for (const std::string& name : path) {
    if (!name.empty() && std::ranges::all_of(name, IsDigit)) {
      text += "[" + name + "]";
    } else if (!name.empty() && std::ranges::all_of(name, IsWordCharacter)) {
      text += "." + name;
    } else {
      text += "[" + Quoted(name) + "]";
    }
  }
  return text;
}

}  // namespace graphdef
