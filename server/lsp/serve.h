// The language server's entry point.
#pragma once

namespace graphdef {

// Serves LSP on standard input and output until `exit` or the end of input. Returns the exit
// status: 0 after a `shutdown`, otherwise 1.
int ServeStdio();

}  // namespace graphdef
