// Writing text in LSP's snippet syntax.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace graphdef::completion {

// Whatever it is given stays literal text. Tab stops are numbered in order.
class Snippet {
 public:
  Snippet& Text(std::string_view text);
  Snippet& Stop(std::string_view initial = "");
  Snippet& Choice(const std::vector<std::string>& choices);  // the first is the initial text
  // Repeats the stop that `last_stop` named, so that both change together.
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
