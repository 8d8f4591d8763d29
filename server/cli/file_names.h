// What a file's name says of it, in any case. This picks files out of folders and the format to
// write; how a file is read depends on its content.
#pragma once

#include <string_view>

namespace graphdef {

bool HasTextName(std::string_view path);     // .pbtxt, .pbtext or .pb.txt
bool HasAnyTextName(std::string_view path);  // those, or what all protobuf text may have
bool HasBinaryName(std::string_view path);   // .pb, .meta or .binpb

}  // namespace graphdef
