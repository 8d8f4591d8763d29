// `git-diff`: the program that `git diff` and `git difftool --dir-diff` call. Git hands over only
// the files that changed, and stops at any exit status but 0.
#include <fmt/core.h>

#include <filesystem>
#include <set>

#include "core/diff/weights.h"
#include "server/cli/file_names.h"
#include "server/cli/output.h"
#include "server/diff/model.h"
#include "server/diff/report.h"
#include "server/io/checkpoint_files.h"
#include "server/io/model_folder.h"

namespace graphdef::commands {
namespace {

struct ChangedFile {
  std::string name;  // The path in the repository.
  std::string before;
  std::string after;
  bool has_folder = false;  // The other files that changed are beside `before` and `after`.
};

Checkpoint ReadChangedIndex(const std::string& path, bool has_folder) {
  if (auto checkpoint = has_folder ? ReadBareCheckpoint(path) : std::nullopt) {
    if (checkpoint->index_file.is_readable()) return std::move(*checkpoint);
  }
  Checkpoint checkpoint;
  try {
    checkpoint.index = ParseIndex(ReadFile(path));
  } catch (const InputError& error) {
    throw InputError(fmt::format("the index {}", error.what()));
  }
  for (const auto& [key, tensor] : checkpoint.index.tensors)
    checkpoint.shards[tensor.shard].file.state = FolderFile::State::kUnreadable;
  return checkpoint;
}

std::string DescribeChangedFile(const Arguments& arguments, const ChangedFile& file) {
  if (!StampOf(file.before).is_regular) return "The file is new.\n";
  if (!StampOf(file.after).is_regular) return "The file is gone.\n";
  if (file.name.ends_with(".index")) {
    // Without its graph, which may have changed too, a key does not say which variable it holds.
    return DiffAsText({{diff::CompareCheckpoints(ReadChangedIndex(file.before, file.has_folder),
                                                 ReadChangedIndex(file.after, file.has_folder),
                                                 /*keys_may_move=*/!file.has_folder)}},
                      WantsColor());
  }
  if (!HasBinaryName(file.name) && !HasTextName(file.name)) return "The file changed.\n";
  const auto load = [&](const std::string& path, std::string_view prefix) {
    InputText source = ReadSource(arguments, path);
    source.origin.name = fmt::format("{}/{}", prefix, file.name);
    return LoadForDiff(std::move(source), file.has_folder);
  };
  const DiffModel before = load(file.before, "a");
  const DiffModel after = load(file.after, "b");
  return DiffAsText({CompareModels(before, after), ReportedFileOf(before), ReportedFileOf(after)},
                    WantsColor());
}

void PrintChangedFile(const Arguments& arguments, const ChangedFile& file) {
  // The index has a checksum of each tensor in the shards, and the fingerprint one of the rest.
  const std::string name = std::filesystem::path(file.name).filename();
  if (name == "fingerprint.pb" || name.find(".data-") != std::string::npos) return;
  std::string text;
  try {
    text = DescribeChangedFile(arguments, file);
  } catch (const InputError& error) {
    text = fmt::format("The file changed, and cannot be compared: {}\n", error.what());
  }
  Print(fmt::format("graphdef-ls diff {}\n{}\n", PrintablePath(file.name), text));
}

// Whether the file is compared as a part of a model whose graph is among `names`.
bool IsComparedWithGraph(const std::filesystem::path& name, const std::set<std::string>& names) {
  if (name.extension() == ".index" &&
      names.contains(std::filesystem::path(name).replace_extension(".meta"))) {
    return true;
  }
  std::filesystem::path folder;
  for (const std::filesystem::path& part : name) {
    if ((part == "variables" || part == "assets" || part == "assets.extra") &&
        (names.contains(folder / kBinaryGraphName) || names.contains(folder / kTextGraphName))) {
      return true;
    }
    folder /= part;
  }
  return false;
}

void PrintChangedTree(const Arguments& arguments, const std::filesystem::path& before,
                      const std::filesystem::path& after) {
  std::set<std::string> names;
  for (const std::filesystem::path& tree : {before, after}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(tree)) {
      if (entry.is_regular_file()) names.insert(entry.path().lexically_relative(tree));
    }
  }
  for (const std::string& name : names) {
    if (!IsComparedWithGraph(name, names))
      PrintChangedFile(arguments, {name, before / name, after / name, /*has_folder=*/true});
  }
}

int RunGitDiff(const Arguments& arguments) {
  const std::vector<std::string>& words = arguments.Values("ARGUMENT");
  if (words.size() == 1) {
    Print(fmt::format("graphdef-ls diff {}\nThe file is unmerged.\n\n", PrintablePath(words[0])));
  } else if (words.size() == 2 && std::filesystem::is_directory(words[0]) &&
             std::filesystem::is_directory(words[1])) {
    PrintChangedTree(arguments, words[0], words[1]);
  } else if (words.size() == 2) {
    PrintChangedFile(arguments, {words[StampOf(words[1]).is_regular ? 1 : 0], words[0], words[1]});
  } else if (words.size() >= 7) {
    // A renamed file has its new path as the eighth argument.
    PrintChangedFile(arguments, {words[words.size() > 7 ? 7 : 0], words[1], words[4]});
  } else {
    throw InputError("git passes 1, 2, 7 or 9 arguments; to compare two models, use `diff`");
  }
  return kExitClean;
}

}  // namespace

extern const Command kGitDiff{[](Verbs& verbs) {
  verbs.Add("git-diff", "Compare models for `git diff` and `git difftool`", RunGitDiff)
      .Positionals("ARGUMENT", "What git passes to a diff driver, or a diff tool's two paths")
      .ReadsGraphs()
      .Details(
          "Set `diff.graphdef.command` to `graphdef-ls git-diff --`, and `difftool.graphdef.cmd` "
          "to `graphdef-ls git-diff \"$LOCAL\" \"$REMOTE\"`. The exit status is 0 whatever "
          "changed.");
}};

}  // namespace graphdef::commands
