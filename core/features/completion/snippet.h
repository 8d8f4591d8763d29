// Builds text in LSP snippet syntax.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace graphdef::completion {

// All text passed in is escaped, so it is inserted literally. Tab stops are numbered in order.
class Snippet {
 public:
  Snippet& Text(std::string_view text);
  Snippet& Stop(std::string_view initial = "");
  Snippet& Choice(const std::vector<std::string>& choices);  // the first choice is the initial text
  // Repeats the tab stop `stop`, a number from last_stop(), so that both places are edited
  // together.
  Snippet& Mirror(int stop, std::string_view initial);

  int last_stop() const { return stops_; }
  const std::string& source() const { return source_; }
  bool empty() const { return source_.empty(); }

 private:
  void Append(std::string_view text, std::string_view special);

  std::string source_;
  int stops_ = 0;
};

}  // namespace graphdef::completion
