// Reads a model from a commit of the git repository around it.
#pragma once

#include <filesystem>
#include <string>

namespace graphdef {

// A copy of a model as it is in one revision, in a temporary folder that the destructor removes.
class GitCheckout {
 public:
  // `path` is a graph's file or a SavedModel's folder. The files that a loader reads with it are
  // copied too, through git's filters such as LFS. Throws InputError if git has none of them.
  GitCheckout(const std::string& revision, const std::string& path);

  const std::string& path() const { return path_; }  // The copy of the constructor's `path`.

 private:
  struct TemporaryFolder {
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    std::filesystem::path path;
  };

  TemporaryFolder folder_;
  std::string path_;
};

}  // namespace graphdef
