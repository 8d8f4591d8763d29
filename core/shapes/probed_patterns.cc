#include "core/shapes/probed_patterns.h"

#include <unordered_map>

#include "core/shapes/pattern.h"
#include "core/text/split.h"

namespace graphdef::shapes {

std::string_view ProbedPatterns(std::string_view op) {
  static const auto by_op = [] {
    std::unordered_map<std::string_view, std::string_view> index;
    for (std::string_view lines = EmbeddedShapePatterns(); !lines.empty();) {
      std::string_view line = TakeUntil(lines, '\n');
      const std::string_view name = TakeUntil(line, ' ');
      index.emplace(name, line);
    }
    return index;
  }();
  const auto found = by_op.find(op);
  return found != by_op.end() ? found->second : "";
}

}  // namespace graphdef::shapes
