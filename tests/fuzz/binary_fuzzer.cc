// Fuzzes `.pb` files: guessing the message type, converting to text, and reading weights.
#include "core/binary/conversion.h"
#include "core/binary/recognition.h"
#include "core/binary/weights_reader.h"
#include "core/support/input_error.h"
#include "tests/fuzz/checks.h"
#include "tests/fuzz/target.h"
#include "tests/support/oracles.h"

namespace graphdef::fuzz {

const Grammar kGrammar = Grammar::kBytes;

void Try(const std::string& input) {
  const std::optional<BinaryGuess> guess = GuessBinaryKind(input);
  if (!guess) return;
  try {
    const std::string text = BinaryToText(input, *RootMessage(guess->kind)).text;
    Analysis analysis(text, {.kind = guess->kind});
    Require(!testing::HasFormatError(analysis), "printed text parses", text);
    analysis.RunPendingPasses();
    ReadWeights(MemorySource(input));
  } catch (const InputError& error) {
    Require(*error.what() != '\0', "an InputError has a message");
  }
}

}  // namespace graphdef::fuzz
