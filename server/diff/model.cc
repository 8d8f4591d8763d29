#include "server/diff/model.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "core/diff/hashing.h"
#include "core/support/source_text.h"
#include "server/io/file_source.h"
#include "server/io/model_folder.h"

namespace graphdef {
namespace {

void RequireValidSyntax(const DiffModel& model) {
  const Document& document = model.analysis->document();
  for (const Block* block : document.blocks()) {
    if (!block->has_problems) continue;
    const Tree tree = document.Parse(*block);
    const auto problem = std::ranges::find_if(tree.problems, &Problem::is_error);
    if (problem == tree.problems.end()) continue;
    throw InputError(fmt::format(
        "{}:{}: {}; fix that first, since it could hide a change", PrintablePath(model.origin.name),
        ShownPosition(document, problem->span.begin).line + 1, problem->message));
  }
}

uint64_t HashFile(const std::string& path) {
  uint64_t hash = 0;
  try {
    const FileSource source(path);
    source.CopyTo(0, source.size(),
                  [&](std::string_view piece) { hash = diff::HashText(piece, hash); });
  } catch (const InputError& error) {
    throw InputError(AboutFile(path, error.what()));
  }
  return hash;
}

std::map<std::string, uint64_t> HashAssets(const std::string& graph, const ModelFolder& folder) {
  namespace fs = std::filesystem;
  const fs::path root = (fs::path(".") / graph).parent_path();
  std::map<std::string, uint64_t> hashes;
  for (const auto& [key, file] : folder.assets) {
    const std::string path = root / file.name;
    if (!StampOf(path).is_regular) continue;
    hashes[file.name] = file.is_readable() ? HashFile(path) : diff::HashText(file.problem);
  }
  // TensorFlow's loader ignores these, but Serving reads its warm-up requests from there.
  const fs::path extra = root / "assets.extra";
  std::error_code error;
  if (!folder.is_saved_model || !fs::is_directory(extra, error)) return hashes;
  for (fs::recursive_directory_iterator entry(extra, error), end; !error && entry != end;
       entry.increment(error)) {
    if (StampOf(entry->path()).is_regular)
      hashes[entry->path().lexically_relative(root).generic_string()] = HashFile(entry->path());
  }
  if (error) throw InputError(AboutFile(extra.string(), error.message()));
  return hashes;
}

}  // namespace

DiffModel LoadForDiff(InputText source, bool with_folder) {
  DiffModel model{.origin = std::move(source.origin)};
  source.options.folder =
      with_folder ? ReadModelFolder(model.origin.path, /*verify_data=*/false).folder : nullptr;
  if (source.options.folder != nullptr)
    model.compared.assets = HashAssets(model.origin.path, *source.options.folder);
  model.analysis = std::make_unique<Analysis>(
      source.mapped != nullptr ? source.mapped
                               : std::make_shared<SourceText>(std::move(source.text)),
      std::move(source.options));
  model.compared.analysis = model.analysis.get();
  MainGraph({model.origin, *model.analysis});
  RequireValidSyntax(model);
  return model;
}

diff::Comparison CompareModels(const DiffModel& before, const DiffModel& after,
                               const Interrupt& interrupt) {
  diff::Comparison comparison = diff::Compare(before.compared, after.compared, interrupt);
  RequireUnchanged(before.origin);
  RequireUnchanged(after.origin);
  return comparison;
}

}  // namespace graphdef
