// Detects from a file's content which protobuf message it holds.
#pragma once

#include <string_view>

#include "core/schema/schema.h"
#include "core/text/span.h"

namespace graphdef {

struct KindGuess {
  FileKind kind = FileKind::kGraph;
  bool declared = false;  // The kind comes from a `# proto-message:` header.
  // The number of bytes that the guess depends on. A value larger than the text means that the
  // guess depends on where the text ends.
  Offset examined = 0;
};

// Uses the `# proto-message:` header if there is one, otherwise the first top-level field that one
// of the five supported root messages has. A MediaPipe graph is reported as a GraphDef;
// Document::has_calculator tells the two apart.
KindGuess GuessKind(std::string_view text);

}  // namespace graphdef
