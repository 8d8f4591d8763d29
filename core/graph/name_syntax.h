// How inputs, endpoints and node names are spelt.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace graphdef {

inline constexpr std::string_view kColocationPrefix = "loc:@";

// The parts view the parsed text. `name` is the best guess even when the whole is malformed.
struct InputSpelling {
  std::string_view name;
  std::string_view output;  // only in a function body
  int32_t index = -1;
  bool is_control = false;
  bool malformed = false;
};

// `a`, `a:1` and `^a`; in a function body also `a:out` and `a:out:1`.
InputSpelling ParseInput(std::string_view text, bool in_function);
std::string ToString(const InputSpelling& input);

bool IsNameCharacter(char c);
bool IsValidNodeName(std::string_view name);

}  // namespace graphdef
