#include "server/io/write_saved_model.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <system_error>
#include <tuple>

#include "core/support/input_error.h"
#include "server/io/model_folder.h"

namespace graphdef {
namespace {

namespace fs = std::filesystem;

// `fingerprint.pb` is left out, because it describes the old graph.
constexpr std::string_view kCopiedNames[] = {"variables", "assets", "assets.extra", "debug",
                                             "keras_metadata.pb"};

// Links are followed as when the model is read, so no file from outside it gets into the copy.
// `above` holds the folders that are being copied, and the one that is being filled.
void CopyModelFile(FolderFiles& files, const std::string& name, const fs::path& to,
                   std::set<fs::path> above) {
  const FolderFile file = files.Examine(name, /*may_be_folder=*/true);
  const fs::path from = files.PathOf(name);
  if (!file.is_readable() && file.state != FolderFile::State::kPointer) {
    throw InputError(AboutFile(from.string(), "not copied: it " + file.problem));
  }
  if (!fs::is_directory(from)) {
    fs::copy_file(from, to / name);
    fs::permissions(to / name, fs::perms::owner_write, fs::perm_options::add);
    return;
  }
  if (!above.insert(fs::canonical(from)).second) {
    throw InputError(AboutFile(from.parent_path().string(),
                               "not copied: it holds the output, or a link to itself"));
  }
  fs::create_directory(to / name);
  for (const fs::directory_entry& entry : fs::directory_iterator(from)) {
    CopyModelFile(files, (name / entry.path().filename()).string(), to, above);
  }
}

void FillSavedModel(const fs::path& folder, const FileContent& graph, const std::string& input,
                    std::string_view graph_name) {
  // A new file has no owner or links to take over, so there are no warnings.
  std::ignore = WriteFile((folder / graph_name).string(), graph);
  FolderFiles files(input);
  for (const std::string_view name : kCopiedNames) {
    if (IsSavedModelGraph(input) &&
        fs::exists(fs::symlink_status(files.PathOf(std::string(name))))) {
      CopyModelFile(files, std::string(name), folder, {fs::canonical(folder)});
    }
  }
  fs::create_directory(folder / "variables");
}

}  // namespace

void WriteSavedModel(const std::string& folder, const FileContent& graph, const std::string& input,
                     std::string_view graph_name) {
  fs::path staging;
  std::error_code ignored;
  try {
    fs::path target = fs::weakly_canonical(fs::absolute(folder));
    if (!target.has_filename()) target = target.parent_path();
    if (fs::exists(target) && !(fs::is_directory(target) && fs::is_empty(target))) {
      throw InputError(AboutFile(folder, "not written: it exists; name a new or empty folder"));
    }
    fs::create_directories(target.parent_path());
    // Serving watches the parent folder, and must not see a version that is half written.
    const fs::path name = fmt::format(".{}.{}.tmp", target.filename().string(), getpid());
    if (!fs::create_directory(target.parent_path() / name)) {
      throw InputError(AboutFile(
          folder, fmt::format("not written: {} is in the way", PrintablePath(name.string()))));
    }
    staging = target.parent_path() / name;
    FillSavedModel(staging, graph, input, graph_name);
    fs::rename(staging, target);
  } catch (const fs::filesystem_error& error) {
    fs::remove_all(staging, ignored);
    throw InputError(AboutFile(folder, "not written: " + error.code().message()));
  } catch (const InputError&) {
    fs::remove_all(staging, ignored);
    throw;
  }
}

bool NamesFolder(const std::string& path) {
  std::error_code ignored;
  return path.ends_with('/') || fs::is_directory(path, ignored);
}

std::string NoteOnFilesLeftBehind(const std::string& input, const std::string& output) {
  std::error_code ignored;
  const fs::path folder = fs::absolute(input, ignored).parent_path();
  const auto has = [&](std::string_view name) {
    return fs::is_directory(folder / name, ignored) && !fs::is_empty(folder / name, ignored);
  };
  if (!IsSavedModelGraph(input) || (!has("variables") && !has("assets")) ||
      fs::equivalent(folder, fs::absolute(output, ignored).parent_path(), ignored)) {
    return "";
  }
  return "only the graph was written, without the model's variables and assets; to get all of "
         "it, name a folder as the output, with a slash at its end";
}

std::string WarningOnFingerprint(const std::string& edited) {
  std::error_code ignored;
  const fs::path fingerprint = fs::path(edited).replace_filename("fingerprint.pb");
  if (!IsSavedModelGraph(edited) || !fs::exists(fingerprint, ignored)) return "";
  return AboutFile(
      fingerprint.string(),
      "it still identifies the old graph; delete it, since the model loads without it");
}

void RefuseToReplaceModelFile(const std::string& input, const std::string& output) {
  std::error_code ignored;
  if (!fs::is_regular_file(output, ignored)) return;
  ReadCheckpointOfGraph(input, /*named=*/"", output);  // It throws for a file of the checkpoint.
  if (!IsSavedModelGraph(input)) return;
  const fs::path target = fs::canonical(output, ignored);
  for (const char* name : {"variables", "assets", "keras_metadata.pb"}) {
    const fs::path part = fs::canonical(fs::path(input).replace_filename(name), ignored);
    if (part.empty() || std::ranges::mismatch(part, target).in1 != part.end()) continue;
    throw InputError(AboutFile(
        output, "not written: the output would replace a file of the model; name another file"));
  }
}

}  // namespace graphdef
