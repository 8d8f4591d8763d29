#include "protocol/long_string.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <string>

namespace graphdef {
namespace {

// The most that the rest of the message may have, before the long string and after it.
constexpr size_t kShortJson = 16 << 10;

// What each byte stands for, alone or after a backslash. It is 0 where nlohmann has to decide.
struct ByteMeanings {
  std::array<char, 256> plain{};
  std::array<char, 256> escaped{};

  constexpr ByteMeanings() {
    for (int c = ' '; c < 0x80; ++c) plain[c] = c == '"' || c == '\\' ? '\0' : static_cast<char>(c);
    constexpr std::string_view kLetters = "\"\\/bfnrt";
    for (size_t i = 0; i < kLetters.size(); ++i) escaped[kLetters[i]] = "\"\\/\b\f\n\r\t"[i];
  }
};
constexpr ByteMeanings kMeanings;

// Returns the length of the non-ASCII bytes and \u escapes that `text` starts with.
size_t UnicodeRun(std::string_view text) {
  size_t at = 0;
  while (at < text.size()) {
    const bool is_escape = text.substr(at).starts_with("\\u");
    if (!is_escape && static_cast<unsigned char>(text[at]) < 0x80) break;
    at += is_escape ? 6 : 1;
  }
  return std::min(at, text.size());
}

// Decodes the string whose content `rest` starts with, and removes it with its closing quote.
std::optional<std::string> TakeString(std::string_view& rest) {
  std::string text(rest.size(), '\0');
  char* out = text.data();
  const char* in = rest.data();
  const char* const end = in + rest.size();
  while (end - in > 1) {
    const auto byte = static_cast<unsigned char>(*in);
    const char meaning =
        byte == '\\' ? kMeanings.escaped[static_cast<unsigned char>(in[1])] : kMeanings.plain[byte];
    if (meaning != '\0') {
      *out++ = meaning;
      in += byte == '\\' ? 2 : 1;
    } else if (byte == '"') {
      text.resize(out - text.data());
      rest = {in + 1, end};
      return text;
    } else {
      const size_t length = UnicodeRun({in, end});
      const Json run = Json::parse('"' + std::string(in, length) + '"', nullptr, false);
      if (length == 0 || !run.is_string()) break;
      out = std::ranges::copy(run.get_ref<const std::string&>(), out).out;
      in += length;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Json> ParseAroundLongString(std::string_view body) {
  if (body.size() < 4 * kShortJson) return std::nullopt;
  // Find the string that is open at the end of the short start, and how many come before it.
  size_t content = 0;
  size_t quotes = 0;
  for (size_t at = 0; at < kShortJson; at += body[at] == '\\' ? 2 : 1) {
    if (body[at] != '"') continue;
    content = at + 1;
    ++quotes;
  }
  if (quotes % 2 == 0) return std::nullopt;
  std::string_view rest = body.substr(content);
  std::optional<std::string> text = TakeString(rest);
  if (!text || rest.size() > kShortJson) return std::nullopt;

  size_t strings = 0;
  bool is_value = false;
  const auto put_back = [&](int /*depth*/, Json::parse_event_t event, Json& parsed) {
    if (parsed.is_string() && strings++ == quotes / 2 && event == Json::parse_event_t::value) {
      parsed = std::move(*text);
      is_value = true;
    }
    return true;
  };
  Json json = Json::parse(std::string(body.substr(0, content)).append("\"").append(rest), put_back,
                          /*allow_exceptions=*/false);
  if (!is_value || json.is_discarded()) return std::nullopt;
  return json;
}

}  // namespace graphdef
