// Character classes of protobuf text format. Unlike <cctype>, they do not depend on the locale.
#pragma once

#include <string_view>

namespace graphdef {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

inline bool IsDigit(char c) { return c >= '0' && c <= '9'; }
inline bool IsOctalDigit(char c) { return c >= '0' && c <= '7'; }
inline bool IsHexDigit(char c) { return IsDigit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'f'); }
inline bool IsLetter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
inline bool IsWordCharacter(char c) { return IsLetter(c) || c == '_' || IsDigit(c); }
inline bool IsSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
inline bool IsOpeningBracket(char c) { return c == '{' || c == '<' || c == '['; }
inline bool IsClosingBracket(char c) { return c == '}' || c == '>' || c == ']'; }

}  // namespace graphdef
