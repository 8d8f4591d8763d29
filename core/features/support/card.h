// What a hover says, apart from how it is shown.
#pragma once

#include <string>
#include <vector>

namespace graphdef {

// Any string may hold the file author's bytes, except labels, `Item::note` and `link`.
struct Card {
  static constexpr size_t kMaxItems = 12;  // in a row

  struct Item {
    std::string code;
    std::string note;  // our own words, after the code
  };
  struct Row {
    std::string label;
    std::vector<Item> items;
    bool as_list = false;  // one item a line
    size_t omitted = 0;    // further items

    // Whether another item may be added. If not, it is counted as omitted.
    bool Admit();
  };

  std::vector<std::string> headings;  // lines of code
  std::vector<Row> rows;
  std::string link;  // to documentation

  // Adds a row of one item.
  void Add(std::string label, std::string code, std::string note = "");
};

// In both, the author's bytes stay text.
std::string ToMarkdown(const Card& card);
std::string ToPlainText(const Card& card);

}  // namespace graphdef
