#include "server/cli/output.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "core/text/encoding.h"

namespace graphdef {
namespace {

std::string_view Environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

void Print(std::string_view text) {
  if (!text.empty()) std::fwrite(text.data(), 1, text.size(), stdout);
}

void PrintNote(std::string_view line) {
  std::fflush(stdout);  // keeps the order where both streams go to one place
  const std::string whole = std::string(line) + (line.ends_with('\n') ? "" : "\n");
  std::fwrite(whole.data(), 1, whole.size(), stderr);
}

void PrintError(std::string_view message) {
  PrintNote(fmt::format("graphdef-ls: error: {}", message));
}

bool WantsColor() {
  if (!Environment("NO_COLOR").empty()) return false;
  if (!Environment("FORCE_COLOR").empty()) return true;
  return isatty(STDOUT_FILENO) != 0 && Environment("TERM") != "dumb";
}

std::string JsonString(std::string_view text) {
  std::string json;
  json.reserve(text.size() + 8);
  json += '"';
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  for (size_t i = 0; i < text.size(); ++i) {
    const size_t run = std::find_if_not(text.begin() + i, text.end(), is_plain) - text.begin() - i;
    json.append(text.substr(i, run));
    i += run;
    if (i == text.size()) break;
    const auto byte = static_cast<unsigned char>(text[i]);
    if (byte == '"' || byte == '\\') {
      json += '\\';
      json += text[i];
    } else if (byte == '\n') {
      json += "\\n";
    } else if (byte < 0x20 || byte == 0x7f) {
      json += fmt::format("\\u{:04x}", byte);

    } else if (const size_t length = CharacterLength(text.substr(i)); length > 0) {
      json += text.substr(i, length);
      i += length - 1;
    } else {
      json += "\\ufffd";
    }
  }
  json += '"';
  return json;
}

}  // namespace graphdef
