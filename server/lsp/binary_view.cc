#include "server/lsp/binary_view.h"

#include <algorithm>
#include <optional>
#include <set>
#include <vector>

#include "core/analysis/analysis.h"
#include "core/schema/schema.h"
#include "core/support/input_error.h"
#include "core/syntax/handle.h"
#include "core/syntax/lexer.h"
#include "protocol/uri.h"
#include "server/cli/file_names.h"
#include "server/io/graph_file.h"

namespace graphdef {
namespace {

constexpr std::string_view kViewScheme = "graphdef:";

void CollectMessages(const MessageInfo* message, std::set<const MessageInfo*>& messages) {
  if (message == nullptr || !messages.insert(message).second) return;
  for (const FieldInfo& field : message->fields) CollectMessages(field.message, messages);
  for (const MessageInfo* type : message->any_types) CollectMessages(type, messages);
}

bool IsHandleOf(std::string_view word, std::string_view field_name, const ByteSource& source) {
  if (field_name != kUnknownFieldsName) return ParseHandle(word, field_name, &source).has_value();
  // Such a handle is bound to the message that it is in, which only a parser would know.
  std::set<const MessageInfo*> messages;
  CollectMessages(RootMessage(FileKind::kSavedModel), messages);
  return std::ranges::any_of(messages, [&](const MessageInfo* message) {
    return ParseHandle(word, message->full_name, &source).has_value();
  });
}

// Returns null if the file cannot be read. The handles that name it are then reported as invalid.
std::shared_ptr<const ByteSource> SourceOnDisk(std::string_view uri) {
  const std::optional<std::string> path = PathOfUri(FileUriOf(uri));
  try {
    return path && StampOf(*path).is_regular ? OpenBinaryFile(*path) : nullptr;
  } catch (const InputError&) {
    return nullptr;
  }
}

}  // namespace

std::string FileUriOf(std::string_view uri) {
  if (!uri.starts_with(kViewScheme)) return std::string(uri);
  return std::string("file:").append(uri.substr(kViewScheme.size()));
}

bool MayShowBinaryFile(std::string_view uri) {
  return uri.starts_with(kViewScheme) || HasBinaryName(uri);
}

std::shared_ptr<const ByteSource> SourceOfHandles(std::string_view text, std::string_view uri,
                                                  Session& session) {
  std::vector<std::shared_ptr<const ByteSource>> sources;
  std::shared_ptr<const ByteSource> own;
  for (const OpenDocument* document : session.documents()) {
    const std::shared_ptr<const ByteSource>& source = document->analysis().options().binary;
    if (source != nullptr) sources.push_back(source);
    if (document->uri() == uri) own = source;
  }
  std::optional<std::shared_ptr<const ByteSource>> on_disk;

  // Only the lines that have the prefix are lexed, because this runs after every edit.
  for (size_t at = text.find(kHandlePrefix); at != text.npos; at = text.find(kHandlePrefix, at)) {
    const size_t line_start = text.rfind('\n', at) + 1;
    at = std::min(text.find('\n', at), text.size());
    Lexer lexer(text.substr(line_start, at - line_start));
    std::string_view field_name;
    for (Token token = lexer.Next(); token.kind != TokenKind::kEnd; token = lexer.Next()) {
      if (token.kind != TokenKind::kIdentifier) continue;
      const std::string_view word = lexer.Text(token);
      if (!word.starts_with(kHandlePrefix)) {
        field_name = word;
        continue;
      }
      for (const auto& source : sources) {
        if (IsHandleOf(word, field_name, *source)) return source;
      }
      if (!on_disk) on_disk = SourceOnDisk(uri);
      if (*on_disk != nullptr && IsHandleOf(word, field_name, **on_disk)) return *on_disk;
    }
  }
  return own != nullptr ? own : on_disk.value_or(nullptr);
}

}  // namespace graphdef
