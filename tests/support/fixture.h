// Helpers shared by the C++ tests.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "core/analysis/analysis.h"

namespace graphdef::testing {

// `relative` is a path from the repository's root, such as "examples/broken.pbtxt".
std::filesystem::path SourcePath(std::string_view relative);
std::string ReadSource(std::string_view relative);

// Expands the shorthand `@T=DT_FLOAT`, `@N=2`, `@flag=true`, `@padding="SAME"`,
// `@Tin=[DT_FLOAT,DT_INT32]`, `@ksize=[1,2]`, `@T=$T` and `@any={ shape { } }` into attr entries.
std::string Expand(std::string_view text);

struct Marked {
  std::string text;
  Offset cursor = 0;
};
// Calls Expand, then removes the `$0` marker and returns its offset as the cursor.
Marked WithCursor(std::string_view text);

// Runs all pending passes, and returns one line per finding: `severity code «text of the span»:
// message`.
std::string Findings(Analysis& analysis);
std::string Findings(std::string_view text, Options options = {});  // calls Expand first

}  // namespace graphdef::testing
