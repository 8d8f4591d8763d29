// Looks at the files of one model's folder, without following a link that leads out of it.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "core/checkpoint/folder.h"
#include "server/io/files.h"

namespace graphdef {

// The stamps of files and folders, by path, from just before they were read or looked for.
class WatchList {
 public:
  void Add(const std::string& path);
  void Remove(const std::string& path) { stamps_.erase(path); }
  bool HasChanged() const;

 private:
  std::map<std::string, FileStamp> stamps_;
};

class FolderFiles {
 public:
  // `anchor` is the file that the user asked for, such as the graph. Its folder is the model's.
  explicit FolderFiles(const std::filesystem::path& anchor);

  std::string PathOf(const std::string& name) const { return (folder_ / name).string(); }

  // Says whether the file `name` can be read, and why not. A folder is readable if `may_be_folder`.
  FolderFile Examine(const std::string& name, bool may_be_folder = false);

  // Returns the sorted names in the subfolder `name`, or none if it cannot be listed.
  const std::vector<std::string>& List(const std::string& name);

  WatchList watched;

 private:
  bool IsInside(const std::filesystem::path& real) const;
  std::string WhyMissing(const std::filesystem::path& name);

  std::filesystem::path folder_;
  std::vector<std::filesystem::path> roots_;  // The real paths under which files may be read.
  std::map<std::string, std::vector<std::string>> listings_;
};

}  // namespace graphdef
