// A Card is the content of a hover, independent of its output format.
#pragma once

#include <string>
#include <vector>

namespace graphdef {

struct Node;

// Every string except the labels, `Item::note` and the links may contain untrusted text from the
// file.
struct Card {
  static constexpr size_t kMaxItems = 12;  // per row

  struct Item {
    std::string code;
    std::string note;  // trusted text, shown after the code
    std::string link;  // a percent-encoded URI, to which Markdown links the code
  };
  struct Row {
    std::string label;
    std::vector<Item> items;
    bool as_list = false;  // show each item on its own line
    size_t omitted = 0;    // number of items left out

    // Returns whether the row has room for another item. If it has none, increments `omitted`.
    bool Admit(size_t limit = kMaxItems);
  };

  std::vector<std::string> headings;  // shown as lines of code
  std::vector<Row> rows;
  std::string link;            // URL of the documentation
  const Node* node = nullptr;  // the node that the card describes, if any

  // Adds a row of one item.
  void Add(std::string label, std::string code, std::string note = "");
};

// Returns one printable line as Markdown code, so that nothing in it acts as markup.
std::string CodeSpan(const std::string& text);

// Both functions escape text from the file, so it cannot act as markup or control characters.
std::string ToMarkdown(const Card& card);
std::string ToPlainText(const Card& card);

}  // namespace graphdef
