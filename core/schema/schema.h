// Looks up TensorFlow's message types in the schema that is embedded in the executable.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/syntax/message_info.h"

namespace graphdef {

enum class FileKind : uint8_t {
  kGraph,
  kFunction,
  kLibrary,
  kMetaGraph,
  kSavedModel,
  kForeign,  // Any other message. Only the syntax of such a file is checked.
};

// Finds a message type by its short or fully qualified name. Returns null if there is none.
const MessageInfo* FindMessage(std::string_view name);

const MessageInfo* RootMessage(FileKind kind);  // Null for kForeign.
std::string_view KindName(FileKind kind);       // For example, "GraphDef" or "foreign".
// The inverse of KindName. It ignores case, and accepts a `tensorflow.` prefix.
std::optional<FileKind> KindFromName(std::string_view name);

}  // namespace graphdef
