#include "server/lsp/refactor_output.h"

#include <filesystem>
#include <nlohmann/json.hpp>

#include "core/document/unfolding.h"
#include "core/text/quote.h"
#include "protocol/uri.h"
#include "server/cli/file_names.h"
#include "server/io/graph_file.h"
#include "server/io/model_folder.h"
#include "server/io/write_saved_model.h"
#include "server/lsp/binary_view.h"

namespace graphdef {
namespace {

// `input` is empty for a document that is not a file.
void RefuseToReplaceGraph(const std::string& input, const std::string& output) {
  if (input.empty()) return;
  if (WouldReplace(output, input)) {
    throw InputError(
        AboutFile(output, "not written: the output would replace the input; name another file"));
  }
  RefuseToReplaceModelFile(input, output);
}

}  // namespace

bool HasOutput(const refactor::Declaration& declaration, const Json& params) {
  if (!Member(params, "output").is_null()) return true;
  if (declaration.result != refactor::Result::kFile) return false;
  throw RpcError(ErrorCode::kInvalidParams, "`output` must say where the result is written");
}

std::shared_ptr<const Checkpoint> CheckpointOfDocument(const OpenDocument& document,
                                                       const std::string& named,
                                                       const Json& params) {
  const std::filesystem::path input = PathOfUri(FileUriOf(document.uri())).value_or("");
  return ReadCheckpointOfGraph(input.string(),
                               named.empty() ? "" : (input.parent_path() / named).string(),
                               PathOfUri(StringMember(params, "output.uri")).value_or(""));
}

Json WriteRefactoring(const refactor::Declaration& declaration, Session& session,
                      const OpenDocument& document, const Json& params,
                      refactor::Refactoring result) {
  const std::string& uri = StringMember(params, "output.uri");
  const std::optional<std::string> path = PathOfUri(uri);
  if (!path) throw RpcError(ErrorCode::kInvalidParams, "`output.uri` must be a file: URI");
  const std::string input = PathOfUri(FileUriOf(document.uri())).value_or("");
  RefuseToReplaceGraph(input, *path);
  for (const refactor::Parameter& parameter : declaration.parameters) {
    const Json& value = Member(params, parameter.key);
    if (parameter.type != refactor::ValueType::kGraph || !value.is_object()) continue;
    RefuseToReplaceGraph(PathOfUri(FileUriOf(StringMember(value, "uri"))).value_or(""), *path);
  }
  // WriteFile would block on a named pipe, and would write /dev/stdout into the LSP stream.
  if (std::error_code ignored; std::filesystem::is_other(*path, ignored)) {
    throw InputError(AboutFile(*path, "not written: it is not a regular file"));
  }
  const auto& own_binary = document.analysis().options().binary;
  const auto binary = result.binary != nullptr ? result.binary : own_binary;
  const refactor::NewFile file = refactor::TakeResult(document.analysis(), result);
  session.Commit();
  WriteWarnings warnings;
  const bool is_folder = declaration.result == refactor::Result::kFolder ||
                         (file.kind == FileKind::kSavedModel && NamesFolder(*path));
  if (is_folder) {
    WriteSavedModel(*path, BinaryContent(file.text, file.kind, binary), input);
  } else if (HasBinaryName(*path) || (own_binary != nullptr && !HasTextName(*path))) {
    warnings = WriteFile(*path, BinaryContent(file.text, file.kind, binary));
  } else {
    warnings = WriteFile(*path, ContentOf(Unfold(file.text, binary.get())));
  }
  std::string note = NoteOnFilesLeftBehind(input, *path);
  if (!is_folder && file.kind == FileKind::kSavedModel && !note.empty())
    result.notes.push_back(std::move(note));
  warnings.insert(warnings.begin(), result.warnings.begin(), result.warnings.end());
  if (Member(params, "apply") != false) {
    if (!warnings.empty()) session.ShowMessage(MessageType::kWarning, Joined(warnings, "; "));
    if (!result.notes.empty()) session.ShowMessage(MessageType::kInfo, Joined(result.notes, "; "));
  }
  return {{"notes", result.notes}, {"warnings", warnings}, {"output", uri}};
}

void UnfoldForEditor(const OpenDocument& document, refactor::Refactoring& result) {
  if (result.new_file) throw InputError("the result is a new model; give the command an `output`");
  uint64_t budget = 16 << 20;
  for (TextEdit& edit : result.edits) {
    std::optional<std::string> text = UnfoldOthers(edit.text, result.binary.get(),
                                                   document.analysis().document().binary(), budget);
    if (!text) {
      throw InputError(
          "the new constants are too large to put in the editor's text; give the command an "
          "`output` file");
    }
    edit.text = std::move(*text);
  }
}

}  // namespace graphdef
