// The language server's entry point.
#pragma once

namespace graphdef {

// Serves LSP on stdin and stdout until `exit` arrives, the input ends or the client goes away. Then
// it ends the process, with status 0 if `shutdown` was received and 1 otherwise.
[[noreturn]] void ServeStdio();

}  // namespace graphdef
