#include "server/diff/model.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "core/diff/hashing.h"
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

std::map<std::string, uint64_t> HashAssets(const std::string& graph, const ModelFolder& folder) {
  std::map<std::string, uint64_t> hashes;
  for (const auto& [key, file] : folder.assets) {
    const std::string path = std::filesystem::path(graph).parent_path() / file.name;
    if (!StampOf(path).is_regular) continue;
    uint64_t& hash = hashes[file.name] = diff::HashText(file.problem);
    if (!file.is_readable()) continue;
    try {
      const FileSource source(path);
      source.CopyTo(0, source.size(),
                    [&](std::string_view piece) { hash = diff::HashText(piece, hash); });
    } catch (const InputError& error) {
      throw InputError(AboutFile(path, error.what()));
    }
  }
  return hashes;
}

}  // namespace

DiffModel LoadForDiff(InputText source, bool with_folder) {
  DiffModel model{.origin = std::move(source.origin)};
  source.options.folder =
      with_folder ? ReadModelFolder(model.origin.path, /*verify_data=*/false).folder : nullptr;
  if (source.options.folder != nullptr)
    model.compared.assets = HashAssets(model.origin.path, *source.options.folder);
  model.analysis = std::make_unique<Analysis>(std::move(source.text), std::move(source.options));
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
