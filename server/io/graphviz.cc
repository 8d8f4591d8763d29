#include "server/io/graphviz.h"

#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <memory>

#include "core/support/input_error.h"

#ifdef __linux__
#include <sys/prctl.h>
#endif

namespace graphdef {
namespace {

struct FileCloser {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, FileCloser>;

File TemporaryFile(std::string_view content) {
  File file(std::tmpfile());
  if (file == nullptr ||
      std::fwrite(content.data(), 1, content.size(), file.get()) != content.size() ||
      std::fseek(file.get(), 0, SEEK_SET) != 0) {
    throw InputError(fmt::format("cannot write a temporary file: {}", std::strerror(errno)));
  }
  return file;
}

constexpr int kCannotRun = 127;  // the exit status that shells use for a command that was not found

// Executes `dot` in the forked child. The alarm and the parent-death signal both survive exec, so
// `dot` is stopped even if this program is killed.
[[noreturn]] void BecomeDot(std::FILE* input, std::FILE* output, unsigned seconds, pid_t parent) {
#ifdef __linux__
  prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
  std::signal(SIGALRM, SIG_DFL);
  alarm(seconds);
  if (getppid() == parent && dup2(fileno(input), STDIN_FILENO) >= 0 &&
      dup2(fileno(output), STDOUT_FILENO) >= 0) {
    execlp("dot", "dot", "-Tsvg", nullptr);
  }
  _exit(kCannotRun);
}

void RunDot(std::FILE* input, std::FILE* output, unsigned seconds) {
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child == 0) BecomeDot(input, output, seconds, parent);
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child) {
    throw InputError(fmt::format("cannot run `dot`: {}", std::strerror(errno)));
  }
  if (WIFEXITED(status) && WEXITSTATUS(status) == kCannotRun) {
    throw InputError("cannot run `dot`; install Graphviz for SVG, or write DOT");
  }
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM) {
    throw InputError(fmt::format(
        "the layout took more than {} s; lower --max-boxes, or raise --time-limit", seconds));
  }
  if (status != 0) throw InputError("Graphviz's `dot` failed to lay out the picture");
}

}  // namespace

std::string DotToSvg(std::string_view dot, unsigned seconds) {
  // Use temporary files rather than pipes, so that this process and `dot` cannot deadlock.
  const File input = TemporaryFile(dot);
  const File output = TemporaryFile("");
  RunDot(input.get(), output.get(), seconds);

  std::rewind(output.get());
  std::string svg;
  std::array<char, 4096> buffer{};
  while (const size_t count = std::fread(buffer.data(), 1, buffer.size(), output.get())) {
    svg.append(buffer.data(), count);
  }
  return svg;
}

}  // namespace graphdef
