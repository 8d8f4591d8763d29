// The language server's entry point.
#pragma once

#include <cstdint>

namespace graphdef {

// Serves LSP on stdin and stdout until `exit` arrives, the input ends or the client goes away. Then
// it ends the process, with status 0 if `shutdown` was received and 1 otherwise.
// It also exits when the process `editor_process` does, unless that is 0.
[[noreturn]] void ServeStdio(int64_t editor_process);

}  // namespace graphdef
