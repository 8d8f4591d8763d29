#include "core/graph/name_syntax.h"

#include <algorithm>
#include <charconv>

#include "core/syntax/characters.h"
#include "core/text/bytes.h"

namespace graphdef {
namespace {

bool AllDigits(std::string_view text) {
  return !text.empty() && std::all_of(text.begin(), text.end(), IsDigit);
}

bool ReadIndex(std::string_view digits, int32_t& index) {
  return AllDigits(digits) &&
         std::from_chars(digits.data(), digits.data() + digits.size(), index).ec == std::errc();
}

bool StartsSegment(char c) { return IsLetter(c) || IsDigit(c) || c == '.'; }

// Returns whether the 16 bytes at `at` are all valid in a node name and none of them is `>`.
bool IsPlainRun(const char* at) {
  const Bytes b = LoadBytes(at);
  const Bytes letter = ((b | 0x20) >= 'a') & ((b | 0x20) <= 'z');
  return SignBits(letter | ((b >= '-') & (b <= '9')) | (b == '_')) == 0xFFFF;
}

}  // namespace

InputSpelling ParseInput(std::string_view text, bool in_function) {
  InputSpelling input{.is_control = text.starts_with('^')};
  text.remove_prefix(input.is_control ? 1 : 0);
  const size_t colon = text.find(':');
  input.name = text.substr(0, colon);
  input.malformed = input.name.empty();
  if (colon == std::string_view::npos) return input;

  std::string_view rest = text.substr(colon + 1);
  if (!in_function) {
    input.malformed |= !ReadIndex(rest, input.index) || input.is_control;
    return input;
  }
  const size_t second = rest.find(':');
  if (second != std::string_view::npos || !AllDigits(rest)) {
    input.output = rest.substr(0, second);
    input.malformed |= input.output.empty() || input.output.starts_with('-');
    if (second == std::string_view::npos) return input;
    rest.remove_prefix(second + 1);
  }
  // TensorFlow compares a function body's inputs as strings, so the index `02` does not match 2.
  input.malformed |= !ReadIndex(rest, input.index) || (rest.size() > 1 && rest[0] == '0') ||
                     (input.is_control && input.output.empty());
  return input;
}

std::string ToString(const InputSpelling& input) {
  std::string text = input.is_control ? "^" : "";
  text += input.name;
  if (!input.output.empty()) text.append(":").append(input.output);
  if (input.index >= 0) text.append(":").append(std::to_string(input.index));
  return text;
}

bool IsNameCharacter(char c) {
  return IsWordCharacter(c) || c == '.' || c == '/' || c == '-' || c == '>';
}

bool IsValidNodeName(std::string_view name) {
  // A leading underscore is allowed, because TensorFlow's runtime writes and reads such names.
  if (name.empty() || (!StartsSegment(name[0]) && name[0] != '_')) return false;
  size_t at = 0;
  while (name.size() - at >= kLanes && IsPlainRun(name.data() + at)) at += kLanes;
  if (at > 0 && name.size() - at < kLanes && IsPlainRun(name.data() + name.size() - kLanes))
    return true;
  for (; at < name.size(); ++at) {
    if (!IsNameCharacter(name[at])) return false;
    if (name[at] == '>' && (at + 1 == name.size() || !StartsSegment(name[at + 1]))) return false;
  }
  return true;
}

}  // namespace graphdef
