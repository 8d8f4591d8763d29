// Shorthand for the refactors' tests.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <string_view>

#include "core/refactor/refactoring.h"
#include "core/text/quote.h"
#include "tests/support/fixture.h"

namespace graphdef::refactor {

using Refactor = std::function<Refactoring(const Analysis&, const Graph&)>;

// In a marked text, `«old»` is removed and `«old→new»` is replaced. Side 0 is the text before.
inline std::string Side(std::string_view marked, int side) {
  std::string text;
  for (size_t open = marked.find("«"); open != std::string_view::npos; open = marked.find("«")) {
    text += marked.substr(0, open);
    marked.remove_prefix(open + std::string_view("«").size());
    const std::string_view change = marked.substr(0, marked.find("»"));
    const size_t arrow = change.find("→");
    if (side == 0) {
      text += change.substr(0, arrow);
    } else if (arrow != std::string_view::npos) {
      text += change.substr(arrow + std::string_view("→").size());
    }
    marked.remove_prefix(change.size() + std::string_view("»").size());
  }
  return testing::Expand(text.append(marked));
}

// The text after the refactor, or `refused: ` and the reason.
inline std::string After(const std::string& text, const Refactor& refactor) {
  const Analysis analysis(text);
  try {
    return ApplyEdits(text, refactor(analysis, *analysis.model().main_graph()).edits);
  } catch (const InputError& error) {
    return std::string("refused: ") + error.what();
  }
}

inline void ExpectNote(const Refactor& refactor, std::string_view text, std::string_view note) {
  const Analysis analysis(testing::Expand(text));
  const std::string notes = Joined(refactor(analysis, *analysis.model().main_graph()).notes);
  EXPECT_NE(notes.find(note), std::string::npos) << notes;
}

inline std::string WithCrlf(std::string_view text) {
  std::string result;
  for (const char c : text) result += c == '\n' ? "\r\n" : std::string(1, c);
  return result;
}

// Byte for byte, with either line end.
inline void ExpectEdit(const Refactor& refactor, std::string_view marked) {
  EXPECT_EQ(After(Side(marked, 0), refactor), Side(marked, 1));
  EXPECT_EQ(After(WithCrlf(Side(marked, 0)), refactor), WithCrlf(Side(marked, 1)));
}

inline void ExpectRefusal(const Refactor& refactor, std::string_view text,
                          std::string_view reason) {
  const std::string result = After(testing::Expand(text), refactor);
  EXPECT_TRUE(result.starts_with("refused: ") && result.find(reason) != std::string::npos)
      << "expected a refusal with: " << reason << "\ngot: " << result;
}

}  // namespace graphdef::refactor
