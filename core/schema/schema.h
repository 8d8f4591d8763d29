// TensorFlow's message types, embedded in the binary.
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
  kForeign,  // some other message: only its syntax is checked
};

// By short or qualified name; null if there is none.
const MessageInfo* FindMessage(std::string_view name);

const MessageInfo* RootMessage(FileKind kind);  // null for kForeign
std::string_view KindName(FileKind kind);       // "GraphDef", ..., "foreign"
// Takes what KindName returns in any case, with or without `tensorflow.`.
std::optional<FileKind> KindFromName(std::string_view name);

}  // namespace graphdef
