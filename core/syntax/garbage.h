// Turns a long run of densely packed errors, such as `a:a:a:a:...`, into one block with one
// problem. A block and a finding for each error would take hundreds of bytes for each byte of such
// text.
#pragma once

#include <string_view>

#include "core/syntax/parser.h"

namespace graphdef {

// Parses the first block of `text`, without looking for garbage after it.
using ParseOneBlock = BlockShape (*)(std::string_view text, const Frame& frame, Tree& tree);

// `shape` and `tree` describe the first block of `text`, which has a problem. If that block starts
// a run of garbage, this makes it a junk block that covers the whole run. Otherwise it only extends
// `shape.examined` over the text that it read.
void AbsorbGarbage(std::string_view text, const Frame& frame, ParseOneBlock parse,
                   BlockShape& shape, Tree& tree);

}  // namespace graphdef
