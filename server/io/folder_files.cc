#include "server/io/folder_files.h"

#include <fmt/core.h>
#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "core/text/quote.h"
#include "server/io/unreadable.h"

namespace graphdef {
namespace {

namespace fs = std::filesystem;

// Unlike StampOf, this also notices a change in the list of a folder's files.
FileStamp StampOfFileOrFolder(const std::string& path) {
  std::error_code error;
  if (!fs::is_directory(path, error)) return StampOf(path);
  return {.modified = fs::last_write_time(path, error).time_since_epoch().count()};
}

bool IsInAnnex(const fs::path& path) {
  return path.generic_string().find("/annex/objects/") != std::string::npos;
}

}  // namespace

void WatchList::Add(const std::string& path) {
  if (!stamps_.contains(path)) stamps_[path] = StampOfFileOrFolder(path);
}

bool WatchList::HasChanged() const {
  return std::ranges::any_of(
      stamps_, [](const auto& entry) { return StampOfFileOrFolder(entry.first) != entry.second; });
}

// Bazel and the Hugging Face cache make a folder of links, and keep the real files together. So the
// folder where the anchor really is counts as the model's too.
FolderFiles::FolderFiles(const fs::path& anchor)
    : folder_(anchor.has_parent_path() ? anchor.parent_path() : ".") {
  std::error_code error;
  for (const fs::path& root :
       {fs::canonical(folder_, error), fs::canonical(anchor, error).parent_path()}) {
    if (!root.empty()) roots_.push_back(root);
  }
}

bool FolderFiles::IsInside(const fs::path& real) const {
  return IsInAnnex(real) || real.generic_string().find("/.dvc/cache/") != std::string::npos ||
         std::ranges::any_of(roots_, [&](const fs::path& root) {
           return std::mismatch(root.begin(), root.end(), real.begin(), real.end()).first ==
                  root.end();
         });
}

std::string FolderFiles::WhyMissing(const fs::path& name) {
  std::error_code error;
  if (const fs::path target = fs::read_symlink(folder_ / name, error); !error) {
    return IsInAnnex("/" / target)
               ? "is a git-annex link without its content; fetch that with `git annex get`"
               : fmt::format("is a link to {}, which is missing", Quoted(target.string()));
  }
  // Some ways to download a model put all its files into one folder.
  if (name.has_parent_path() && StampOf(PathOf(name.filename().string())).is_regular) {
    return fmt::format("is missing; {} is beside the graph, so move it into {}",
                       Quoted(name.filename().string()), Quoted(name.parent_path().string()));
  }
  // Look for the first part of the path that is missing, under a name that differs in case or has
  // gained a suffix, as an unfinished download's has.
  fs::path absent = name;
  while (absent.has_parent_path() && !fs::exists(folder_ / absent.parent_path(), error)) {
    absent = absent.parent_path();
  }
  const std::string wanted = absent.filename().string();
  for (const std::string& sibling : List(absent.parent_path().string())) {
    if (sibling == wanted || strncasecmp(sibling.c_str(), wanted.c_str(), wanted.size()) != 0)
      continue;
    // A file, such as variables.zip, cannot stand for a missing folder.
    if (absent == name || fs::is_directory(folder_ / absent.parent_path() / sibling, error)) {
      return fmt::format("is missing; was {} meant to be named {}?", Quoted(sibling),
                         Quoted(wanted));
    }
  }
  return "is missing; copy the model's whole folder";
}

FolderFile FolderFiles::Examine(const std::string& name, bool may_be_folder) {
  using State = FolderFile::State;
  const std::string path = PathOf(name);
  watched.Add(path);
  std::error_code error;
  const fs::path real = fs::canonical(path, error);
  if (error == std::errc::no_such_file_or_directory || error == std::errc::not_a_directory) {
    return {name, State::kUnreadable, WhyMissing(name)};
  }
  if (error) return {name, State::kUnreadable, "cannot be read: " + error.message()};
  if (!IsInside(real)) {
    return {name, State::kOutside,
            fmt::format("leads out of the folder, to {}, so it was not read; `cp -rL` makes a copy "
                        "of the folder without links",
                        Quoted(real.string()))};
  }
  if (may_be_folder && fs::is_directory(real, error)) return {name};
  const FileStamp stamp = StampOf(path);
  if (!stamp.is_regular) return {name, State::kUnreadable, "is not a regular file"};
  if (access(path.c_str(), R_OK) != 0) {
    return {name, State::kUnreadable, "cannot be read: " + std::generic_category().message(errno)};
  }
  constexpr std::string_view kSubject = "it ";
  const std::string_view pointer = WhyPointer(PeekAtFile(path, kSignatureSize));
  if (pointer.empty()) return {.name = name, .size = stamp.size};
  return {name, State::kPointer, std::string(pointer.substr(kSubject.size())), stamp.size};
}

const std::vector<std::string>& FolderFiles::List(const std::string& name) {
  const auto [listing, is_new] = listings_.try_emplace(name);
  if (!is_new) return listing->second;
  std::error_code error;
  for (fs::directory_iterator entry(folder_ / name, error), end; !error && entry != end;
       entry.increment(error)) {
    listing->second.push_back(entry->path().filename().string());
  }
  std::ranges::sort(listing->second);
  return listing->second;
}

}  // namespace graphdef
