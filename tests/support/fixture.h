// Helpers shared by the C++ tests.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "core/analysis/analysis.h"

namespace graphdef::testing {

// A file of the repository, such as "examples/broken.pbtxt".
std::filesystem::path SourcePath(std::string_view relative);
std::string ReadSource(std::string_view relative);

// Expands the shorthand `@T=DT_FLOAT`, `@N=2`, `@flag=true`, `@padding="SAME"`,
// `@Tin=[DT_FLOAT,DT_INT32]`, `@ksize=[1,2]`, `@T=$T` and `@any={ shape { } }` into attr entries.
std::string Expand(std::string_view text);

struct Marked {
  std::string text;
  Offset cursor = 0;
};
// Expands the text and takes out its `$0`, which marks the cursor.
Marked WithCursor(std::string_view text);

// One line a finding, as `severity code «text of the span»: message`, after settling.
std::string Findings(Analysis& analysis);
std::string Findings(std::string_view text, Options options = {});  // expands the text

}  // namespace graphdef::testing
