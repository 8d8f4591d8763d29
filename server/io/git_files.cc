#include "server/io/git_files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <system_error>
#include <vector>

#include "core/support/input_error.h"
#include "core/text/quote.h"
#include "core/text/split.h"
#include "server/io/descriptor.h"
#include "server/io/files.h"
#include "server/io/model_folder.h"

extern char** environ;  // NOLINT(readability-redundant-declaration): macOS does not declare it

namespace graphdef {
namespace {

namespace fs = std::filesystem;

// Runs git with its output in `output`. `errors` is a scratch file.
void RunGit(std::vector<std::string> words, const fs::path& output, const fs::path& errors) {
  words.insert(words.begin(), "git");
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  constexpr int kWrite = O_WRONLY | O_CREAT | O_TRUNC;
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(), kWrite, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, errors.c_str(), kWrite, 0600);
  pid_t child = 0;
  const int error = posix_spawnp(&child, "git", &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw InputError(fmt::format("cannot run `git`: {}", std::strerror(error)));
  int status = 0;
  if (waitpid(child, &status, 0) == child && status == 0) return;
  const std::string message = ReadFile(errors);
  throw InputError("git: " + Printable(message.substr(0, message.find('\n'))));
}

// Whether a loader of `model` reads `file`. Both are paths from one folder.
bool BelongsToModel(const fs::path& file, const fs::path& model) {
  if (file == model) return true;
  if (model.extension() == ".meta") {
    const std::string prefix = fs::path(model).replace_extension().string();
    return file == prefix + ".index" || file.string().starts_with(prefix + ".data-");
  }
  const bool names_graph = IsSavedModelGraph(model);
  const fs::path inside =
      (fs::path(".") / file).lexically_relative("." / (names_graph ? model.parent_path() : model));
  if (inside.empty()) return false;
  const fs::path first = *inside.begin();
  return first == "variables" || first == "assets" || first == "assets.extra" ||
         (!names_graph && IsSavedModelGraph(first));
}

}  // namespace

GitCheckout::TemporaryFolder::TemporaryFolder() {
  std::string pattern = fs::temp_directory_path() / "graphdef-ls-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) ThrowFileError("create", pattern, errno);
  path = pattern;
}

GitCheckout::TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

GitCheckout::GitCheckout(const std::string& revision, const std::string& path) {
  if (revision.empty() || revision.starts_with('-'))
    throw InputError(Quoted(revision) + " is not a revision");
  // The model may be gone from the work tree, so git runs in the nearest folder that is there.
  const fs::path model = fs::absolute(path).lexically_normal();
  fs::path base = model;
  while (!fs::is_directory(base)) base = base.parent_path();
  const fs::path relative = model.lexically_relative(base);
  const fs::path listing = folder_.path / "listing";
  const fs::path errors = folder_.path / "errors";
  const fs::path copy = folder_.path / "model";
  RunGit({"-C", base, "ls-tree", "-r", "-z", "--name-only", revision}, listing, errors);
  const std::string names = ReadFile(listing);
  for (std::string_view rest = names; !rest.empty();) {
    const fs::path file = TakeUntil(rest, '\0');
    const bool stays_inside = file.is_relative() && std::count(file.begin(), file.end(), "..") == 0;
    if (file.empty() || !stays_inside || !BelongsToModel(file, relative)) continue;
    fs::create_directories((copy / file).parent_path());
    RunGit({"-C", base, "cat-file", "--filters", fmt::format("{}:./{}", revision, file.string())},
           copy / file, errors);
  }
  path_ = copy / relative;
  if (!fs::exists(path_))
    throw InputError(AboutFile(path, fmt::format("git has no such model in {}", Quoted(revision))));
}

}  // namespace graphdef
