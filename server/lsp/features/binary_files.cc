// `graphdef/readBinary` and `graphdef/writeBinary`, with which an editor opens a binary graph file
// as text and saves it back. docs/editors.md describes the requests.
#include <fmt/core.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "core/document/file_kind.h"
#include "core/document/unfolding.h"
#include "core/support/input_error.h"
#include "core/syntax/handle.h"
#include "core/syntax/lexer.h"
#include "core/text/quote.h"
#include "protocol/uri.h"
#include "server/cli/file_names.h"
#include "server/io/graph_file.h"
#include "server/io/write_file.h"
#include "server/lsp/binary_view.h"
#include "server/lsp/feature.h"

namespace graphdef::features {
namespace {

std::string PathParameter(const Json& params) {
  const std::string& uri = StringMember(params, "uri");
  if (std::optional<std::string> path = PathOfUri(FileUriOf(uri))) return *path;
  throw RpcError(ErrorCode::kInvalidParams, Quoted(uri) + " is not a local file");
}

std::string RevisionOf(const FileStamp& stamp) {
  return fmt::format("{}-{}-{}-{}", stamp.inode, stamp.size, stamp.modified, stamp.status_changed);
}

Json ReadBinary(Session& /*session*/, const Json& params) {
  const std::string path = PathParameter(params);
  const FileStamp stamp = StampOf(path);
  if (!stamp.is_regular) throw InputError(AboutFile(path, "there is no such file"));
  if (Member(params, "unlessRevision") == RevisionOf(stamp)) {
    return {{"revision", RevisionOf(stamp)}};
  }
  try {
    // Other programs use `.pb` and `.meta` too, so an empty file is a graph only in a SavedModel.
    const bool is_saved_model = std::filesystem::path(path).filename() == "saved_model.pb";
    GraphFile file = ReadGraphFile(path, {.has_binary_name = is_saved_model});
    // Saving the graph of an event file would discard the other events.
    if (file.binary == nullptr || file.event_graphs > 0) return nullptr;
    return {{"revision", RevisionOf(file.stamp)}, {"text", std::move(file.text)}};
  } catch (const ForeignBinary&) {
    return nullptr;
  }
}

bool HasComment(std::string_view text) {
  if (text.find('#') == text.npos) return false;
  Lexer lexer(text);
  for (Offset previous_end = 0;;) {
    const Token token = lexer.Next();
    const size_t gap = token.kind == TokenKind::kEnd ? text.npos : token.span.begin - previous_end;
    if (text.substr(previous_end, gap).find('#') != text.npos) return true;
    if (token.kind == TokenKind::kEnd) return false;
    previous_end = token.span.end;
  }
}

WriteWarnings ReplaceOrCreate(const std::string& path, const FileStamp& stamp,
                              const FileContent& content) {
  if (stamp.is_regular) return RewriteFile(path, stamp, content);
  // WriteFile would block on a named pipe, and would write /dev/stdout into the LSP stream.
  if (std::filesystem::exists(path)) throw InputError(AboutFile(path, "it is not a regular file"));
  return WriteFile(path, content);
}

WriteWarnings SaveAsBinary(const std::string& path, const FileStamp& stamp, std::string_view text,
                           const std::shared_ptr<const ByteSource>& source) {
  FileContent content;
  try {
    // This read throws if the weights have been overwritten.
    if (source != nullptr && text.find(kHandlePrefix) != text.npos) source->Read(0, {});
    content = BinaryContent(text, GuessKind(text).kind, source);
  } catch (const InputError& error) {
    throw InputError(AboutFile(path, fmt::format("not written: {}", error.what())));
  }
  WriteWarnings warnings = ReplaceOrCreate(path, stamp, content);
  if (HasComment(text)) {
    warnings.push_back(AboutFile(path,
                                 "a binary file cannot hold comments; to keep them, also save "
                                 "the text under a name that ends in .pbtxt"));
  }
  return warnings;
}

// This is the way out of a refused save, so it writes the text even if the weights cannot be had.
WriteWarnings SaveAsText(const std::string& path, const FileStamp& stamp, const std::string& text,
                         const ByteSource* source) {
  std::optional<std::string> unfolded;
  std::string reason;
  try {
    unfolded = Unfold(text, source);
  } catch (const InputError& error) {
    reason = error.what();
  }
  WriteWarnings warnings = ReplaceOrCreate(path, stamp, ContentOf(unfolded ? *unfolded : text));
  if (!unfolded) warnings.push_back(AboutFile(path, "written without the folded data: " + reason));
  return warnings;
}

Json WriteBinary(Session& session, const Json& params) {
  const std::string path = PathParameter(params);
  const std::string& text = StringMember(params, "text");
  const FileStamp stamp = StampOf(path);
  const Json& revision = Member(params, "revision");
  if (!revision.is_null() && revision != RevisionOf(stamp)) {
    throw RpcError(ErrorCode::kRequestFailed,
                   AboutFile(path,
                             "not written: it changed on disk after it was opened; save under "
                             "another name, or force the save to overwrite it"));
  }
  const auto source = SourceOfHandles(text, StringMember(params, "uri"), session);
  for (const std::string& warning : HasTextName(path) ? SaveAsText(path, stamp, text, source.get())
                                                      : SaveAsBinary(path, stamp, text, source)) {
    session.ShowMessage(MessageType::kWarning, warning);
  }
  return {{"revision", RevisionOf(StampOf(path))}};
}

void InstallBinaryFiles(Registry& registry) {
  registry.Advertise("experimental.graphdefBinary", true);
  registry.OnRequest("graphdef/readBinary", ReadBinary);
  registry.OnRequest("graphdef/writeBinary", WriteBinary);
}

}  // namespace

extern const Feature kBinaryFiles{InstallBinaryFiles};

}  // namespace graphdef::features
