// The syntax of inputs, endpoints and node names.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace graphdef {

inline constexpr std::string_view kColocationPrefix = "loc:@";

// A parsed input string. The views point into the parsed text. If the input is malformed, `name` is
// still a best guess at the node's name.
struct InputSpelling {
  std::string_view name;
  std::string_view output;  // The `out` of `a:out:1`, which only function bodies use.
  int32_t index = -1;
  bool is_control = false;
  bool malformed = false;
};

// Parses `a`, `a:1` or `^a`. In a function body it also accepts `a:out` and `a:out:1`.
InputSpelling ParseInput(std::string_view text, bool in_function);
std::string ToString(const InputSpelling& input);

bool IsNameCharacter(char c);
bool IsValidNodeName(std::string_view name);

}  // namespace graphdef
