#include <set>

#include "core/checkpoint/assets.h"
#include "core/rules/folder_kit.h"

namespace graphdef::rules::missing_asset {
namespace {

void Check(RuleContext& context) {
  const ModelFolder* folder = context.options().folder.get();
  if (folder == nullptr || !folder->is_saved_model) return;
  std::set<std::string> reported;
  for (const Graph* graph : context.model().chosen_graphs()) {
    for (const Asset& asset : AssetsOf(*graph)) {
      if (asset.is_outside || asset.filename.empty()) continue;
      const FolderFile* file = FindAsset(*folder, asset);
      if (file != nullptr && (file->is_readable() || file->state == FolderFile::State::kOutside)) {
        continue;
      }
      if (!reported.insert(asset.filename).second) continue;
      const bool is_used = asset.node != nullptr && IsAssetUsed(*asset.node);
      Finding& finding = context.Report(
          asset.span,
          fmt::format("assets/{} {}{}", Printable(asset.filename),
                      file != nullptr ? file->problem : "is missing; copy it from the export",
                      is_used ? "" : " (the graph itself does not open it)"));
      if (!is_used || (file != nullptr && file->state == FolderFile::State::kPointer)) {
        finding.As(Severity::kWarning);
      }
    }
  }
}

}  // namespace

extern const Rule kRule{
    .code = "missing-asset",
    .summary = "A file that a SavedModel lists is not in its `assets` folder.",
    .remedy = {.help = "copy the `assets` folder from the original export along with the model"},
    .explanation =
        "The loader gives the path of each asset to the graph, whose ops open it, for example to "
        "fill a vocabulary table.\n\n"
        "It is a warning if no op uses the path, or if the file is a Git LFS pointer, whose text "
        "TensorFlow would read as if it were the asset.",
    .example = R"(# The folder has no assets/words.txt.
meta_graphs {
  graph_def {
    node { name: "path" op: "Placeholder" attr { key: "dtype" value { type: DT_STRING } } }
    node { name: "words" op: "ReadFile" input: "path" }
  }
  signature_def { key: "read" value { outputs { key: "words" value { name: "words:0" } } } }
  asset_file_def { tensor_info { name: "path:0" } filename: "words.txt" }
}
)",
    .check_shapes = Check,
};

}  // namespace graphdef::rules::missing_asset
