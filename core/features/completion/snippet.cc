#include "core/features/completion/snippet.h"

namespace graphdef::completion {

void Snippet::Append(std::string_view text, std::string_view special) {
  for (const char c : text) {
    if (special.find(c) != std::string_view::npos) source_ += '\\';
    source_ += c;
  }
}

Snippet& Snippet::Text(std::string_view text) {
  Append(text, "\\$");  // braces need no escaping outside a tab stop
  return *this;
}

Snippet& Snippet::Stop(std::string_view initial) { return Mirror(++stops_, initial); }

Snippet& Snippet::Mirror(int stop, std::string_view initial) {
  source_ += "${" + std::to_string(stop);
  if (!initial.empty()) source_ += ':';
  Append(initial, "\\$}");
  source_ += '}';
  return *this;
}

Snippet& Snippet::Choice(const std::vector<std::string>& choices) {
  if (choices.size() < 2) return Stop(choices.empty() ? "" : choices.front());
  source_ += "${" + std::to_string(++stops_);
  char separator = '|';
  for (const std::string& choice : choices) {
    source_ += separator;
    Append(choice, "\\,|");
    separator = ',';
  }
  source_ += "|}";
  return *this;
}

}  // namespace graphdef::completion
