#include "core/text/span.h"

#include <algorithm>
#include <tuple>

namespace graphdef {

std::string ApplyEdits(std::string_view text, std::vector<TextEdit> edits) {
  std::stable_sort(edits.begin(), edits.end(), [](const TextEdit& a, const TextEdit& b) {
    return std::tie(a.span.begin, a.span.end) < std::tie(b.span.begin, b.span.end);
  });
  std::string result;
  result.reserve(text.size());
  Offset copied = 0;
  for (const TextEdit& edit : edits) {
    result.append(text.substr(copied, edit.span.begin - copied)).append(edit.text);
    copied = edit.span.end;
  }
  result.append(text.substr(copied));
  return result;
}

}  // namespace graphdef
