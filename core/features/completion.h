// Code completion at the cursor.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/analysis/analysis.h"

namespace graphdef {

enum class CompletionKind : uint8_t {
  kField,
  kEnumValue,
  kValue,
  kOp,
  kFunction,
  kAttr,
  kNode,
  kArgument,
};

struct CompletionItem {
  std::string label;
  CompletionKind kind = CompletionKind::kValue;
  std::string detail;
  TextEdit edit;                      // the edit's span touches the cursor and lies on one line
  std::vector<TextEdit> other_edits;  // elsewhere in the node, to make with `edit`
  // Whether the edit's text uses LSP snippet syntax. In a snippet, later lines are indented
  // relative to the first, with one tab per level.
  bool is_snippet = false;
  bool is_deprecated = false;
};

struct Completions {
  std::vector<CompletionItem> items;  // the items that match the typed text, best first
  bool incomplete = false;            // more items matched than the limit allows
  // Set if the items are offered whatever is typed. It is the text that the client must match
  // instead of each label, and the client must ask again once that changes.
  std::optional<std::string> filter_text;
};

struct CompletionOptions {
  bool snippets = true;
  size_t limit = 200;
};

Completions Complete(const Analysis& analysis, Offset offset,
                     const CompletionOptions& options = {});

}  // namespace graphdef
