#include "server/cli/find_files.h"

#include <algorithm>
#include <deque>
#include <filesystem>
#include <system_error>

#include "server/cli/configuration.h"
#include "server/cli/file_names.h"
#include "server/io/files.h"
#include "server/io/model_folder.h"

namespace graphdef {

namespace fs = std::filesystem;

void SearchFolder(const std::string& root, Wanted wanted, Configurator& configurator,
                  FoundFiles& found, const std::function<bool()>& may_continue) {
  std::deque<fs::path> folders = {root};
  while (!folders.empty()) {
    const fs::path folder = std::move(folders.front());
    folders.pop_front();
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
      if (!may_continue()) return;
      const std::string path = entry->path().string();
      const std::string name = entry->path().filename().string();
      if (name.starts_with('.') || name == "node_modules") continue;
      std::error_code ignored;
      if (entry->is_directory(ignored)) {
        if (!entry->is_symlink(ignored) && !configurator.Excludes(path)) folders.emplace_back(path);
      } else if ((HasTextName(name) || (wanted == Wanted::kTextAndBinary && HasBinaryName(name))) &&
                 entry->is_regular_file(ignored) && !configurator.Excludes(path)) {
        found.in_folders.insert(path);
      }
    }
    // A model that has lost its graph is listed under the graph's name, so that `lint` reports it.
    if (const std::string graph = (folder / kBinaryGraphName).string();
        wanted == Wanted::kTextAndBinary && LacksItsGraph(folder.string()) &&
        !configurator.Excludes(graph)) {
      found.in_folders.insert(graph);
    }
    if (error) {
      found.failures.push_back(AboutFile(folder.string(), "cannot list it: " + error.message()));
    }
  }
}

FoundFiles FindFiles(const Arguments& arguments, const std::vector<std::string>& paths,
                     Wanted wanted) {
  Configurator& configurator = SharedConfigurator(arguments);
  FoundFiles found;
  for (const std::string& path : paths) {
    std::error_code error;
    if (path != "-" && fs::is_directory(path, error)) {
      SearchFolder(path, wanted, configurator, found, [] { return true; });
    } else if (!arguments.Has("--force-exclude") || !configurator.Excludes(path)) {
      found.paths.push_back(path);
    }
  }
  found.paths.insert(found.paths.end(), found.in_folders.begin(), found.in_folders.end());
  std::sort(found.paths.begin(), found.paths.end());
  found.paths.erase(std::unique(found.paths.begin(), found.paths.end()), found.paths.end());
  std::sort(found.failures.begin(), found.failures.end());
  return found;
}

}  // namespace graphdef
