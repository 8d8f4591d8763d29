// Matching a command line against a verb's parameters.
#pragma once

#include <span>

#include "core/support/input_error.h"
#include "server/cli/command.h"

namespace graphdef {

struct UsageError : InputError {
  using InputError::InputError;
};

// `words` starts with the last word of the verb's name. Asked for help, it returns "--help" alone.
// Throws UsageError.
Arguments ParseArguments(const Verb& verb, std::span<char*> words);

}  // namespace graphdef
