// The language server's entry point.
#pragma once

namespace graphdef {

// Serves LSP on standard input and output until `exit`, the end of input or the client's going.
// Then it ends the process: with 0 after a `shutdown`, otherwise with 1.
[[noreturn]] void ServeStdio();

}  // namespace graphdef
