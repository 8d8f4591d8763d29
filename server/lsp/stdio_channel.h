// Standard input and output as a blocking byte stream. They stay out of asio, which cannot wait
// on a regular file and would leave a shared terminal or socket non-blocking.
#pragma once

#include <chrono>
#include <cstddef>
#include <string_view>

namespace graphdef::stdio {

// Whether the process was started with both streams. Ask before any file takes their numbers.
bool IsOpen();

// Returns 0 at the end of input.
size_t Read(char* buffer, size_t capacity);

// Returns false if nobody listens any more. SIGPIPE must be ignored.
bool Write(std::string_view bytes);

// Returns true as soon as nobody listens any more, or false after `timeout`.
bool AwaitHangUp(std::chrono::milliseconds timeout);

}  // namespace graphdef::stdio
