#include "server/cli/file_names.h"

#include <strings.h>

#include <algorithm>
#include <initializer_list>

namespace graphdef {
namespace {

bool EndsWithAny(std::string_view path, std::initializer_list<std::string_view> endings) {
  return std::any_of(endings.begin(), endings.end(), [&](std::string_view ending) {
    return path.size() >= ending.size() &&
           strncasecmp(&path[path.size() - ending.size()], ending.data(), ending.size()) == 0;
  });
}

}  // namespace

bool HasTextName(std::string_view path) {
  return EndsWithAny(path, {".pbtxt", ".pbtext", ".pb.txt", ".txtpb", ".textproto", ".textpb"});
}

bool HasBinaryName(std::string_view path) { return EndsWithAny(path, {".pb", ".meta", ".binpb"}); }

}  // namespace graphdef
