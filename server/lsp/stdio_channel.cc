#include "server/lsp/stdio_channel.h"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <system_error>
#include <utility>

namespace graphdef {
namespace {

bool ShouldRetry() { return errno == EINTR || errno == EAGAIN; }

}  // namespace

StdioChannel::StdioChannel() {
  std::signal(SIGPIPE, SIG_IGN);
  if (pipe(stop_pipe_.data()) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
}

StdioChannel::~StdioChannel() {
  StopReading();
  close(stop_pipe_[0]);
}

size_t StdioChannel::Read(char* buffer, size_t capacity) {
  // A closed standard input has lent its number to the pipe.
  if (stop_pipe_[0] == STDIN_FILENO) return 0;
  do {
    std::array<pollfd, 2> waits = {{{STDIN_FILENO, POLLIN, 0}, {stop_pipe_[0], POLLIN, 0}}};
    if (poll(waits.data(), waits.size(), -1) < 0) continue;
    if (waits[1].revents != 0) return 0;
    const ssize_t count = read(STDIN_FILENO, buffer, capacity);
    if (count >= 0) return count;
  } while (ShouldRetry());
  return 0;
}

void StdioChannel::StopReading() {
  if (stop_pipe_[1] >= 0) close(std::exchange(stop_pipe_[1], -1));
}

bool StdioChannel::Write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(STDOUT_FILENO, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (ShouldRetry()) {
      pollfd wait = {STDOUT_FILENO, POLLOUT, 0};
      poll(&wait, 1, -1);
    } else {
      return false;
    }
  }
  return true;
}

}  // namespace graphdef
