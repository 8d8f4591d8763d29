// Matching a command line against a verb's parameters.
#pragma once

#include <span>

#include "core/support/input_error.h"
#include "server/cli/command.h"

namespace graphdef {

struct UsageError : InputError {
  using InputError::InputError;
};

// Parses a subcommand's arguments. `words[0]` is the last word of the subcommand's name. If the
// user asked for help, the result holds only "--help". Throws UsageError.
Arguments ParseArguments(const Verb& verb, std::span<char*> words);

}  // namespace graphdef
