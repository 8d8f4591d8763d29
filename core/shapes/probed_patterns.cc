#include "core/shapes/probed_patterns.h"

#include "core/shapes/pattern.h"
#include "core/text/split.h"

namespace graphdef::shapes {

// Bisects the text itself, so that start-up builds no index.
std::string_view ProbedPatterns(std::string_view op) {
  std::string_view lines = EmbeddedShapePatterns();
  while (!lines.empty()) {
    const size_t previous_end = lines.substr(0, lines.size() / 2).rfind('\n');
    const size_t begin = previous_end == std::string_view::npos ? 0 : previous_end + 1;
    std::string_view later = lines.substr(begin);
    std::string_view line = TakeUntil(later, '\n');
    const std::string_view name = TakeUntil(line, ' ');
    if (name == op) return line;
    lines = op < name ? lines.substr(0, begin) : later;
  }
  return "";
}

}  // namespace graphdef::shapes
