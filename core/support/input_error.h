// The exception for input that cannot be worked on at all.
#pragma once

#include <stdexcept>

namespace graphdef {

// Its message is written for the user. Faults inside a graph are findings, never exceptions.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace graphdef
