// Blocking I/O on stdin and stdout. It does not use asio, which cannot wait on a regular file and
// would leave a shared terminal or socket in non-blocking mode.
#pragma once

#include <chrono>
#include <cstddef>
#include <string_view>

namespace graphdef::stdio {

// Returns whether stdin and stdout are both open. Call it before opening any file, which could
// reuse descriptor 0 or 1.
bool IsOpen();

// Returns 0 at the end of input.
size_t Read(char* buffer, size_t capacity);

// Writes to stdout. Returns false if the reader has closed it. The caller must ignore SIGPIPE.
bool Write(std::string_view bytes);

// Waits for the reader to close stdout. Returns true if it does, or false after `timeout`.
bool AwaitHangUp(std::chrono::milliseconds timeout);

}  // namespace graphdef::stdio
