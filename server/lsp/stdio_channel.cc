#include "server/lsp/stdio_channel.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>

namespace graphdef::stdio {
namespace {

// Call after a failed read or write. Returns false if the error is permanent; otherwise waits until
// the descriptor is ready and returns true.
bool AwaitRetry(int descriptor, short event) {
  if (errno != EINTR && errno != EAGAIN) return false;
  pollfd wait = {descriptor, event, 0};
  poll(&wait, 1, -1);
  return true;
}

}  // namespace

bool IsOpen() { return fcntl(STDIN_FILENO, F_GETFD) >= 0 && fcntl(STDOUT_FILENO, F_GETFD) >= 0; }

size_t Read(char* buffer, size_t capacity) {
  do {
    const ssize_t count = read(STDIN_FILENO, buffer, capacity);
    if (count >= 0) return count;
  } while (AwaitRetry(STDIN_FILENO, POLLIN));
  return 0;
}

bool Write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(STDOUT_FILENO, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (!AwaitRetry(STDOUT_FILENO, POLLOUT)) {
      return false;
    }
  }
  return true;
}

bool AwaitHangUp(std::chrono::milliseconds timeout) {
  // Poll reports errors and hang-ups even with no events requested.
  pollfd wait = {STDOUT_FILENO, 0, 0};
  return poll(&wait, 1, static_cast<int>(timeout.count())) > 0;
}

}  // namespace graphdef::stdio
