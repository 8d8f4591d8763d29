// The exception for input that cannot be processed at all.
#pragma once

#include <stdexcept>

namespace graphdef {

// The message of an InputError is shown to the user. Errors inside a graph are reported as findings
// and are never thrown.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace graphdef
