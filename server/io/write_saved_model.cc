#include "server/io/write_saved_model.h"

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>
#include <system_error>
#include <tuple>

#include "core/support/input_error.h"
#include "server/io/model_folder.h"

namespace graphdef {
namespace {

namespace fs = std::filesystem;

void FillSavedModel(const fs::path& folder, const FileContent& graph, const std::string& input) {
  // A new file has no owner or links to take over, so there are no warnings.
  std::ignore = WriteFile((folder / kBinaryGraphName).string(), graph);
  // `fingerprint.pb` is left out, because it describes the old graph.
  for (const char* name : {"variables", "assets", "assets.extra", "debug", "keras_metadata.pb"}) {
    const fs::path from = fs::path(input).parent_path() / name;
    if (IsSavedModelGraph(input) && fs::exists(from)) {
      fs::copy(from, folder / name, fs::copy_options::recursive);
    }
  }
  fs::create_directory(folder / "variables");
}

}  // namespace

void WriteSavedModel(const std::string& folder, const FileContent& graph,
                     const std::string& input) {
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
    FillSavedModel(staging, graph, input);
    fs::rename(staging, target);
  } catch (const fs::filesystem_error& error) {
    fs::remove_all(staging, ignored);
    throw InputError(AboutFile(folder, "not written: " + error.code().message()));
  } catch (const InputError&) {
    fs::remove_all(staging, ignored);
    throw;
  }
}

}  // namespace graphdef
