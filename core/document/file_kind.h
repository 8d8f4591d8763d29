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

// Uses the `# proto-message:` header if there is one, and otherwise GuessKindFromFields. A
// MediaPipe graph is reported as a GraphDef; Document::has_calculator tells the two apart.
KindGuess GuessKind(std::string_view text);

// Uses the first top-level field that one of the five supported root messages has. After a field
// that none of them has, a field counts only if its value fits too. `attr` and `version` decide
// only if the text has no other field.
KindGuess GuessKindFromFields(std::string_view text);

// Returns a phrase such as "a label map" for a well-known kind of text that is no graph, or "".
std::string_view DescribeForeignText(std::string_view text);

}  // namespace graphdef
