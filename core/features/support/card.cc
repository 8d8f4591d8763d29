#include "core/features/support/card.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text/quote.h"

namespace graphdef {
namespace {

constexpr size_t kMaxHeading = 2400;
constexpr size_t kMaxItem = 600;

// Returns a Markdown fence longer than any run of backticks in `text`, so that `text` cannot close
// it.
std::string Fence(std::string_view text, size_t at_least) {
  size_t run = 0;
  for (const char c : text) {
    run = c == '`' ? run + 1 : 0;
    at_least = std::max(at_least, run + 1);
  }
  std::string fence(at_least, '`');
  return fence;
}

std::string HeadingLines(const Card& card) {
  std::string lines;
  for (const std::string& heading : card.headings) lines += Printable(heading, kMaxHeading) + "\n";
  return lines;
}

std::string RowText(const Card::Row& row, bool markdown) {
  std::vector<std::string> items;
  for (const Card::Item& item : row.items) {
    std::string text = Printable(item.code, kMaxItem);
    if (markdown && !text.empty()) text = CodeSpan(text);
    if (markdown && !item.link.empty()) text = fmt::format("[{}](<{}>)", text, item.link);
    if (!text.empty() && !item.note.empty()) text += ' ';
    items.push_back(text + item.note);
  }
  if (row.omitted > 0) items.push_back(fmt::format("and {} more", row.omitted));

  std::string text;
  if (!row.label.empty()) text = markdown ? "**" + row.label + ":**" : row.label + ":";
  for (size_t i = 0; i < items.size(); ++i) {
    if (row.as_list) {
      text += markdown ? "\n- " : "\n  ";
    } else if (!text.empty()) {
      text += i == 0 ? " " : ", ";
    }
    text += items[i];
  }
  return text + "\n";
}

}  // namespace

std::string CodeSpan(const std::string& text) {
  const std::string fence = Fence(text, 1);
  const std::string_view padding = fence.size() > 1 ? " " : "";
  return fmt::format("{0}{1}{2}{1}{0}", fence, padding, text);
}

bool Card::Row::Admit(size_t limit) {
  if (items.size() < limit) return true;
  ++omitted;
  return false;
}

void Card::Add(std::string label, std::string code, std::string note) {
  rows.push_back({std::move(label), {{std::move(code), std::move(note)}}});
}

std::string ToMarkdown(const Card& card) {
  std::string text;
  if (const std::string lines = HeadingLines(card); !lines.empty()) {
    text = fmt::format("{0}text\n{1}{0}\n", Fence(lines, 3), lines);
  }
  for (const Card::Row& row : card.rows) {
    if (!row.items.empty()) text += "\n" + RowText(row, /*markdown=*/true);
  }
  if (!card.link.empty()) text += fmt::format("\n[Documentation]({})\n", card.link);
  return text;
}

std::string ToPlainText(const Card& card) {
  std::string text = HeadingLines(card);
  for (const Card::Row& row : card.rows) {
    if (!row.items.empty()) text += RowText(row, /*markdown=*/false);
  }
  if (!card.link.empty()) text += card.link + "\n";
  return text;
}

}  // namespace graphdef
