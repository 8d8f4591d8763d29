#include "server/io/file_metadata.h"

#include <fmt/core.h>
#include <linux/limits.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <string_view>
#include <system_error>

#include "core/text/quote.h"

namespace graphdef {
namespace {

// Linux stores a file's access control list in this extended attribute.
constexpr const char* kAclAttribute = "system.posix_acl_access";

std::string LastError() { return std::generic_category().message(errno); }

// Returns the permission bits that the new file may have, given the owner and group that it got.
mode_t CopyOwnership(const struct stat& old, int file, std::vector<std::string>& losses) {
  mode_t mode = old.st_mode & ALLPERMS;
  struct stat created {};
  fstat(file, &created);
  // The two are set separately: a member of a group may set it, but only root may set the owner.
  if (created.st_gid != old.st_gid && fchown(file, -1, old.st_gid) != 0) {
    losses.push_back(
        fmt::format("its group changed from {0} to {1}, which gets no more access than other "
                    "users; `chgrp {0}` and `chmod {2:o}` restore it",
                    old.st_gid, created.st_gid, mode));
    mode &= ~(S_ISGID | S_IRWXG) | ((mode & S_IRWXO) << 3);
  }
  if (created.st_uid != old.st_uid && fchown(file, old.st_uid, -1) != 0) {
    losses.push_back(
        fmt::format("its owner changed from user {0} to {1}; `chown {0}`, run as root, restores it",
                    old.st_uid, created.st_uid));
    mode &= ~S_ISUID;
  }
  return mode;
}

std::vector<std::string> AttributeNames(const std::string& path) {
  std::string list(XATTR_LIST_MAX, '\0');
  list.resize(std::max<ssize_t>(listxattr(path.c_str(), list.data(), list.size()), 0));
  std::vector<std::string> names;
  for (size_t at = 0; at < list.size(); at += names.back().size() + 1) {
    names.emplace_back(&list[at]);
  }
  return names;
}

std::string AttributeValue(int file, const std::string& name) {
  std::string value(XATTR_SIZE_MAX, '\0');
  value.resize(std::max<ssize_t>(fgetxattr(file, name.c_str(), value.data(), value.size()), 0));
  return value;
}

bool CopyAttribute(const std::string& old_path, const std::string& name, int file) {
  std::string value(XATTR_SIZE_MAX, '\0');
  const ssize_t size = getxattr(old_path.c_str(), name.c_str(), value.data(), value.size());
  if (size < 0) return false;
  value.resize(size);
  // A new file usually has the right SELinux label already, and setting it may be forbidden.
  if (!value.empty() && value == AttributeValue(file, name)) return true;
  return fsetxattr(file, name.c_str(), value.data(), value.size(), 0) == 0;
}

void CopyAttributes(const std::string& old_path, int file, std::vector<std::string>& losses) {
  // The new file may have inherited an ACL from its folder that the old file does not have.
  fremovexattr(file, kAclAttribute);
  std::vector<std::string> names = AttributeNames(old_path);
  // The ACL goes last, because it can take away the permission to set the other attributes.
  std::partition(names.begin(), names.end(),
                 [](const auto& name) { return name != kAclAttribute; });
  for (const std::string& name : names) {
    // These two hold checksums of the old file, which the kernel maintains.
    if (name == "security.ima" || name == "security.evm") continue;
    if (CopyAttribute(old_path, name, file)) continue;
    const std::string reason = LastError();
    losses.push_back(fmt::format(
        "its {} could not be kept: {}",
        name == kAclAttribute ? "access control list" : "extended attribute " + Quoted(name),
        reason));
  }
}

}  // namespace

std::vector<std::string> CopyMetadata(const std::string& old_path, const struct stat& old,
                                      int file) {
  std::vector<std::string> losses;
  const mode_t mode = CopyOwnership(old, file, losses);
  CopyAttributes(old_path, file, losses);
  if (fchmod(file, mode) != 0) {
    losses.push_back(
        fmt::format("its permissions ({:o}) could not be kept: {}", mode, LastError()));
  }
  // Writing through to the other links would not be atomic, and would damage the caches and backups
  // that share unchanged files by hard links.
  if (old.st_nlink > 1) {
    losses.push_back(
        fmt::format("it is now separate from {}, where the old content stays; `ln -f` links them "
                    "again",
                    Counted(static_cast<int64_t>(old.st_nlink) - 1, "other hard link")));
  }
  return losses;
}

}  // namespace graphdef
