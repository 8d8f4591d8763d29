// An open document at one version, as a value that another thread can take.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/rules/options.h"
#include "core/support/source_text.h"
#include "core/text/encoding.h"
#include "core/text/span.h"

namespace graphdef {

// The document's text is `text` after each of `edits` in turn, so taking a snapshot copies nothing
// large.
struct Snapshot {
  std::string uri;
  int64_t version = 0;
  ColumnUnit unit = ColumnUnit::kByte;
  // Null if `edits` continue from the document's previous snapshot, whose options and roots then
  // still hold.
  std::shared_ptr<const SourceText> text;
  Options options;
  std::vector<std::string> roots;
  std::vector<TextEdit> edits;
};

}  // namespace graphdef
