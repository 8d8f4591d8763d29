#include "server/config/glob.h"

#include <fnmatch.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

namespace graphdef {
namespace {

std::vector<std::string> Segments(std::string_view path) {
  std::vector<std::string> segments;
  while (!path.empty()) {
    const std::string_view segment = path.substr(0, path.find('/'));
    if (!segment.empty() && segment != ".") segments.emplace_back(segment);
    path.remove_prefix(std::min(segment.size() + 1, path.size()));
  }
  return segments;
}

}  // namespace

bool GlobMatches(std::string_view pattern, std::string_view path) {
  if (pattern.empty()) return false;
  std::vector<std::string> parts = Segments(pattern);
  if (parts.empty()) return true;
  // `old/**` matches what is inside the folder `old`, and not a file of that name.
  if (parts.back() == "**") parts.back() = "*";
  if (pattern.find('/') >= pattern.size() - 1) parts.insert(parts.begin(), "**");
  std::vector<std::string> names = Segments(path);
  // The last name is always a file's. For a folder, an empty name stands for the files in it.
  if (path.ends_with('/')) names.emplace_back();

  // reached[i] is true if the pattern segments seen so far match the first i segments of the path.
  std::vector<bool> reached(names.size() + 1);
  reached[0] = true;
  for (const std::string& part : parts) {
    std::vector<bool> next(reached.size());
    for (size_t i = 0; i < next.size(); ++i) {
      next[i] = part == "**" ? reached[i] || (i > 0 && next[i - 1])
                             : i > 0 && reached[i - 1] &&
                                   fnmatch(part.c_str(), names[i - 1].c_str(), 0) == 0;
    }
    reached = std::move(next);
  }
  if (pattern.ends_with('/')) reached.pop_back();
  return std::find(reached.begin(), reached.end(), true) != reached.end();
}

}  // namespace graphdef
