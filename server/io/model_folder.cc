#include "server/io/model_folder.h"
#include "core/support/input_error.h"
#include "server/io/write_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "core/binary/recognition.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kMetaSuffix = ".meta";

bool HasNameStartingWith(const std::vector<std::string>& sorted, const std::string& start) {
  const auto found = std::ranges::lower_bound(sorted, start);
  return found != sorted.end() && found->starts_with(start);
}

// TensorFlow 0.11 and earlier wrote no index, and put the tensors in PREFIX or PREFIX-00000-of-N.
bool IsOldFormat(FolderFiles& files, const fs::path& prefix) {
  const std::vector<std::string>& names = files.List(prefix.parent_path().string());
  const std::string name = prefix.filename().string();
  return !std::ranges::binary_search(names, name + ".index") &&
         (StampOf(files.PathOf(prefix.string())).is_regular ||
          HasNameStartingWith(names, name + "-00000-of-"));
}

// A loader goes by the file's name, whereas everything else here goes by its content.
FolderFile ExamineGraph(FolderFiles& files, const std::string& name) {
  constexpr size_t kExaminedBytes = 4096;
  FolderFile file = files.Examine(name);
  // The editor that has the graph open saves it, and that is no reason to read the weights again.
  if (file.is_readable() && file.size > 0) files.watched.Remove(files.PathOf(name));
  if (!file.is_readable() || file.size == 0) return file;
  const bool is_binary = HasControlBytes(PeekAtFile(files.PathOf(name), kExaminedBytes));
  if (is_binary != (name == kBinaryGraphName)) {
    files.watched.Add(files.PathOf(name));
    file.state = FolderFile::State::kUnreadable;
    file.problem =
        fmt::format("is {}, which a loader expects under the name {}; rename it",
                    is_binary ? "binary" : "text", is_binary ? kBinaryGraphName : kTextGraphName);
  }
  return file;
}

void ListAssets(FolderFiles& files, ModelFolder& folder) {
  std::vector<fs::path> pending = {""};
  for (size_t i = 0; i < pending.size(); ++i) {
    const fs::path asset = pending[i];
    const std::string name = asset.empty() ? "assets" : ("assets" / asset).generic_string();
    FolderFile& file = folder.assets[asset.generic_string()] = files.Examine(name, true);
    std::error_code error;
    if (!fs::is_directory(files.PathOf(name), error)) continue;
    // A link to a folder may lead back to an ancestor.
    file.is_unlisted_folder =
        !file.is_readable() || (i > 0 && fs::is_symlink(files.PathOf(name), error));
    if (file.is_unlisted_folder) continue;
    for (const std::string& child : files.List(name)) pending.push_back(asset / child);
  }
}

std::shared_ptr<ModelFolder> ReadSavedModel(FolderFiles& files, const std::string& graph,
                                            bool verify_data, ReadProgress* progress) {
  const std::string prefix = "variables/variables";
  auto folder = std::make_shared<ModelFolder>();
  folder->is_saved_model = true;
  folder->graph = ExamineGraph(files, graph);
  if (!IsOldFormat(files, prefix)) {
    folder->checkpoint = ReadCheckpoint(files, prefix, verify_data, progress);
  }
  ListAssets(files, *folder);
  return folder;
}

// Says whether `latest`, the path in the state file, names a checkpoint in the folder. The path is
// compared as text, so nothing outside the folder is touched.
FolderFile ExamineLatest(FolderFiles& files, const std::string& latest, const std::string& prefix) {
  std::error_code error;
  const fs::path folder = files.PathOf("");
  for (const fs::path& base : {fs::absolute(folder, error), fs::canonical(folder, error)}) {
    const fs::path name =
        (base / latest).lexically_normal().lexically_relative(base.lexically_normal());
    if (name.empty() || *name.begin() == "..") continue;
    // If it is the graph's own checkpoint, other rules report what it lacks.
    if (name == prefix || IsOldFormat(files, name) ||
        files.Examine(name.string() + ".index").state != FolderFile::State::kUnreadable) {
      return {.name = latest};
    }
    return {latest, FolderFile::State::kUnreadable,
            fmt::format("is missing; set its `model_checkpoint_path` to {}", Quoted(prefix))};
  }
  return {
      latest, FolderFile::State::kOutside,
      fmt::format("is outside this folder and was not read; set its `model_checkpoint_path` to {}",
                  Quoted(prefix))};
}

// A folder has one state file but may have many graphs. The state file is judged with the graph of
// the checkpoint that it names, or else with the last graph by name.
bool OwnsStateFile(FolderFiles& files, const std::string& graph, const std::string& latest) {
  const std::vector<std::string>& names = files.List("");
  const std::string named = fs::path(latest).filename().string().append(kMetaSuffix);
  if (std::ranges::binary_search(names, named)) return graph == named;
  return std::none_of(std::ranges::upper_bound(names, graph), names.end(),
                      [](const std::string& name) { return name.ends_with(kMetaSuffix); });
}

std::shared_ptr<ModelFolder> ReadAroundMeta(FolderFiles& files, const std::string& graph,
                                            bool verify_data, ReadProgress* progress) {
  const std::string prefix = graph.substr(0, graph.size() - kMetaSuffix.size());
  const std::optional<std::string> latest = LatestCheckpointPath(files);
  files.watched.Add(files.PathOf(prefix + ".index"));
  // A meta graph that was exported on its own has no checkpoint to lose.
  const bool is_old_format = IsOldFormat(files, prefix);
  if (!HasNameStartingWith(files.List(""), prefix + ".index") &&
      !HasNameStartingWith(files.List(""), prefix + ".data-") &&
      !(latest && fs::path(*latest).filename() == prefix)) {
    return nullptr;
  }
  auto folder = std::make_shared<ModelFolder>();
  folder->graph.name = graph;
  if (!is_old_format) folder->checkpoint = ReadCheckpoint(files, prefix, verify_data, progress);
  if (latest && OwnsStateFile(files, graph, *latest)) {
    folder->latest = ExamineLatest(files, *latest, prefix);
  }
  return folder;
}

}  // namespace

bool IsSavedModelGraph(const std::string& path) {
  const fs::path name = fs::path(path).filename();
  return name == kBinaryGraphName || name == kTextGraphName;
}

bool IsLoadedWithFolder(const std::string& path) {
  const fs::path file = path;
  if (file.filename() != kTextGraphName)
    return IsSavedModelGraph(path) || path.ends_with(kMetaSuffix);
  return !StampOf((file.parent_path() / kBinaryGraphName).string()).is_regular;
}

bool LacksItsGraph(const std::string& folder) {
  const fs::path path = folder;
  std::error_code error;
  if (!fs::is_symlink(path / kBinaryGraphName, error)) {
    if (!fs::is_directory(path / "variables", error)) return false;
    FolderFiles files(path / kBinaryGraphName);
    const std::vector<std::string>& names = files.List("variables");
    if (!HasNameStartingWith(names, "variables.index") &&
        !HasNameStartingWith(names, "variables.data-")) {
      return false;
    }
  }
  // A graph of over 2 GiB is written in chunks, as saved_model.cpb.
  return !fs::is_regular_file(path / kBinaryGraphName, error) &&
         !fs::is_regular_file(path / kTextGraphName, error) &&
         !fs::exists(path / "saved_model.cpb", error);
}

FolderReading ReadModelFolder(const std::string& path, bool verify_data, ReadProgress* progress) {
  const bool is_saved_model = IsSavedModelGraph(path);
  if (!is_saved_model && !path.ends_with(kMetaSuffix)) return {};
  FolderFiles files(path);
  const std::string graph = fs::path(path).filename().string();
  return {(is_saved_model ? ReadSavedModel : ReadAroundMeta)(files, graph, verify_data, progress),
          std::move(files.watched)};
}

std::shared_ptr<const Checkpoint> ReadCheckpointOfGraph(const std::string& path,
                                                        const std::string& named,
                                                        const std::string& output) {
  std::shared_ptr<const Checkpoint> checkpoint;
  if (named.empty()) {
    const auto folder = ReadModelFolder(path, /*verify_data=*/false).folder;
    if (folder == nullptr || !folder->checkpoint) return nullptr;
    checkpoint = {folder, &*folder->checkpoint};
  } else if (std::optional<Checkpoint> bare = ReadBareCheckpoint(named)) {
    checkpoint = std::make_shared<const Checkpoint>(std::move(*bare));
  } else {
    throw InputError(AboutFile(named, "there is no such checkpoint; name its prefix or its index"));
  }
  for (const std::string& file : checkpoint->paths) {
    if (!WouldReplace(output, file)) continue;
    throw InputError(AboutFile(
        output, "not written: the output would replace the checkpoint; name another file"));
  }
  return checkpoint;
}

std::shared_ptr<const ModelFolder> FolderCache::For(const std::string& path, bool verify_data) {
  const auto [entry, is_new] = readings_.try_emplace({path, verify_data});
  if (is_new) entry->second = ReadModelFolder(path, verify_data);
  return entry->second.folder;
}

bool FolderCache::Refresh() {
  std::erase_if(readings_, [](const auto& entry) { return entry.second.folder.use_count() == 1; });
  return std::erase_if(readings_,
                       [](const auto& entry) { return entry.second.watched.HasChanged(); }) > 0;
}

}  // namespace graphdef
