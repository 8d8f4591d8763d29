// Telling from its content what message a text holds.
#pragma once

#include <string_view>

#include "core/schema/schema.h"
#include "core/text/span.h"

namespace graphdef {

struct KindGuess {
  FileKind kind = FileKind::kGraph;
  bool declared = false;  // by a `# proto-message:` header
  Offset examined = 0;    // text past this has no say; beyond the text's size, its end had
};

// Goes by the header, then by the first top-level field that one of the five kinds has.
// MediaPipe graphs pass for a GraphDef here: see Document::has_calculator.
KindGuess GuessKind(std::string_view text);

}  // namespace graphdef
