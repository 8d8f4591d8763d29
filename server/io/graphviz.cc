#include "server/io/graphviz.h"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "core/support/input_error.h"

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

void RunDot(std::FILE* input, std::FILE* output) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, fileno(input), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO);
  std::string program = "dot";
  std::string format = "-Tsvg";
  const std::array<char*, 3> arguments = {program.data(), format.data(), nullptr};
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, program.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw InputError(fmt::format("cannot run `dot` ({}); install Graphviz for SVG, or write DOT",
                                 std::strerror(error)));
  }
  int status = 0;
  if (waitpid(child, &status, 0) != child || status != 0) {
    throw InputError("Graphviz's `dot` failed to lay out the picture");
  }
}

}  // namespace

std::string DotToSvg(std::string_view dot) {
  // Files rather than pipes, so that neither side can block the other.
  const File input = TemporaryFile(dot);
  const File output = TemporaryFile("");
  RunDot(input.get(), output.get());

  std::rewind(output.get());
  std::string svg;
  std::array<char, 4096> buffer{};
  while (const size_t count = std::fread(buffer.data(), 1, buffer.size(), output.get())) {
    svg.append(buffer.data(), count);
  }
  return svg;
}

}  // namespace graphdef
