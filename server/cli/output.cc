#include "server/cli/output.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <cwchar>
#include <nlohmann/json.hpp>

namespace graphdef {
namespace {

std::string_view Environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool IsPrintableAscii(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](char c) { return c >= ' ' && c <= '~'; });
}

}  // namespace

void Print(std::string_view text) {
  if (!text.empty()) std::fwrite(text.data(), 1, text.size(), stdout);
}

void PrintNote(std::string_view line) {
  std::fflush(stdout);  // keeps output in order when stdout and stderr go to the same place
  const std::string whole = std::string(line) + (line.ends_with('\n') ? "" : "\n");
  std::fwrite(whole.data(), 1, whole.size(), stderr);
}

void PrintError(std::string_view message) {
  PrintNote(fmt::format("graphdef-ls: error: {}", message));
}

void PrintWarning(std::string_view message) {
  PrintNote(fmt::format("graphdef-ls: warning: {}", message));
}

bool WantsColor() {
  if (!Environment("NO_COLOR").empty()) return false;
  if (!Environment("FORCE_COLOR").empty()) return true;
  return isatty(STDOUT_FILENO) != 0 && Environment("TERM") != "dumb";
}

size_t TerminalWidth(std::string_view text) {
  if (IsPrintableAscii(text)) return text.size();
  static const locale_t kUtf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t previous = uselocale(kUtf8);
  std::wstring wide(text.size(), L'\0');
  std::mbstowcs(wide.data(), std::string(text).c_str(), wide.size());
  size_t width = 0;
  // Wcwidth returns -1 for an unknown character, which counts as one cell.
  for (const wchar_t c : wide) width += std::abs(wcwidth(c));
  uselocale(previous);
  return width;
}

std::string JsonString(std::string_view text) {
  using nlohmann::json;
  if (!IsPrintableAscii(text)) {
    return json(text).dump(-1, ' ', /*ensure_ascii=*/true, json::error_handler_t::replace);
  }
  // Fast path for ASCII: nlohmann::json would dominate the time of a run with a million findings.
  std::string quoted;
  quoted.reserve(text.size() + 8);
  quoted += '"';
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c;
  }
  quoted += '"';
  return quoted;
}

}  // namespace graphdef
