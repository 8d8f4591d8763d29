// What can be typed at the cursor.
#pragma once

#include <cstddef>
#include <cstdint>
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
  TextEdit edit;  // its span touches the cursor, and lies on one line
  // In LSP's snippet syntax. Later lines are indented relative to the first, a tab a level.
  bool is_snippet = false;
  bool is_deprecated = false;
};

struct Completions {
  std::vector<CompletionItem> items;  // those that match what is typed, best first
  bool incomplete = false;            // more matched than the limit allows
};

struct CompletionOptions {
  bool snippets = true;
  size_t limit = 200;
};

Completions Complete(const Analysis& analysis, Offset offset,
                     const CompletionOptions& options = {});

}  // namespace graphdef
