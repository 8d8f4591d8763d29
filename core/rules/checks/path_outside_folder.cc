#include <set>

#include "core/checkpoint/assets.h"
#include "core/rules/folder_kit.h"

namespace graphdef::rules::path_outside_folder {
namespace {

bool IsOutside(const FolderFile* file) {
  return file != nullptr && file->state == FolderFile::State::kOutside;
}

std::string Explained(const FolderFile& file) {
  return fmt::format("{} {}", Printable(file.name), file.problem);
}

void CheckAssets(const ModelFolder& folder, RuleContext& context) {
  std::set<std::string> reported;
  for (const Graph* graph : context.model().chosen_graphs()) {
    for (const Asset& asset : AssetsOf(*graph)) {
      if (!reported.insert(asset.filename).second) continue;
      if (asset.is_outside) {
        context.Report(asset.span,
                       fmt::format("the asset {} is outside the `assets` folder, so it was not "
                                   "checked; a loader would read whatever file is there",
                                   Quoted(asset.filename)));
      } else if (const FolderFile* file = FindAsset(folder, asset); IsOutside(file)) {
        context.Report(asset.span, Explained(*file));
      }
    }
  }
}

void Check(RuleContext& context) {
  const ModelFolder* folder = context.options().folder.get();
  if (folder == nullptr) return;
  if (folder->is_saved_model) CheckAssets(*folder, context);
  if (context.restored().empty()) return;
  const auto check = [&](const FolderFile& file) {
    if (IsOutside(&file)) ReportAtSaver(context, Explained(file));
  };
  check(folder->checkpoint->index_file);
  for (const auto& [id, needed] : RestoredByShard(context)) {
    check(folder->checkpoint->shards.at(id).file);
  }
}

}  // namespace

extern const Rule kRule{
    .code = "path-outside-folder",
    .severity = Severity::kWarning,
    .summary = "The path of an asset, an index or a shard leads out of the model's folder.",
    .remedy =
        {.help = "copy the file into the model's folder, and name it by a path inside that folder"},
    .explanation =
        "A loader follows such a path, so the model breaks when its folder is copied, and a "
        "stranger's model could read one of your files. The file is not read, and so not "
        "checked.\n\n"
        "A symbolic link counts as inside if it leads into the store of git-annex or DVC, or into "
        "the folder where the graph's own file really is, as with Bazel and the Hugging Face "
        "cache.",
    .example = R"(# This is the saved_model.pbtxt of a folder.
meta_graphs {
  graph_def { node { name: "path" op: "Placeholder" attr { key: "dtype" value { type: DT_STRING } } } }
  asset_file_def { tensor_info { name: "path:0" } filename: "../../words.txt" }
}
)",
    .check_shapes = Check,
};

}  // namespace graphdef::rules::path_outside_folder
