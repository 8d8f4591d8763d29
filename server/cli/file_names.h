// Case-insensitive tests of file extensions. The extension decides which files are picked from a
// folder and which format is written. How a file is read depends on its content alone.
#pragma once

#include <string_view>

namespace graphdef {

bool HasTextName(std::string_view path);  // .pbtxt, .pbtext, .pb.txt, .txtpb, .textproto or .textpb
bool HasBinaryName(std::string_view path);  // .pb, .meta or .binpb

}  // namespace graphdef
