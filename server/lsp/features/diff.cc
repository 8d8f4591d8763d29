// `graphdef/diff`: what changed between another model and an open one. docs/diff.md describes the
// request.
#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <utility>

#include "core/text/quote.h"
#include "protocol/uri.h"
#include "server/cli/file_names.h"
#include "server/diff/model.h"
#include "server/diff/report.h"
#include "server/io/git_files.h"
#include "server/io/model_folder.h"
#include "server/lsp/binary_view.h"
#include "server/lsp/feature.h"

namespace graphdef::features {
namespace {

constexpr const char* kNotLocal = "the old model is not a local file";

InputText InputTextOf(const OpenDocument& document) {
  const std::string path = PathOfUri(FileUriOf(document.uri())).value_or("");
  const Analysis& analysis = document.analysis();
  return {.origin = {.path = path, .name = path.empty() ? document.uri() : path},
          .text = analysis.document().Text(),
          .options = analysis.options()};
}

InputText ReadOldModel(std::string path, const std::string& name, const Options& options) {
  if (std::filesystem::is_directory(path)) {
    const std::filesystem::path folder = path;
    path = folder / (std::filesystem::exists(folder / kTextGraphName) &&
                             !std::filesystem::exists(folder / kBinaryGraphName)
                         ? kTextGraphName
                         : kBinaryGraphName);
  }
  // Reading a named pipe would block the server.
  if (!StampOf(path).is_regular) throw InputError(AboutFile(path, "there is no such file"));
  GraphFile file = ReadGraphFile(path, {.name = name, .has_binary_name = HasBinaryName(path)});
  InputText source{.origin = {.path = path,
                              .name = name,
                              .binary = file.binary != nullptr,
                              .bytes = file.binary},
                   .text = std::move(file.text)};
  source.options.ops = options.ops;
  source.options.tags = options.tags;
  source.options.signature = options.signature;
  if (file.binary != nullptr) source.options.kind = file.kind;
  source.options.binary = std::move(file.binary);
  return source;
}

// Takes the old model from the editor if it is open, and otherwise from the disk.
InputText OldModelAt(const std::string& uri, Session& session, const OpenDocument& document) {
  std::optional<InputText> unsaved;
  for (const OpenDocument* open : session.documents()) {
    // Compared with its own file, a document shows what is not saved yet.
    if (open != &document && FileUriOf(open->uri()) == uri) unsaved = InputTextOf(*open);
  }
  if (unsaved) return std::move(*unsaved);
  const std::string path = PathOfUri(uri).value_or("");
  if (path.empty()) throw RpcError(ErrorCode::kInvalidParams, kNotLocal);
  return ReadOldModel(path, path, document.analysis().options());
}

Json DiffRequest(Session& session, const Json& params) {
  const OpenDocument& document = session.DocumentOf(params);
  InputText new_text = InputTextOf(document);
  const std::string& path = new_text.origin.path;
  std::optional<GitCheckout> checkout;
  InputText old_text;
  if (Member(params, "revision").is_null()) {
    old_text = OldModelAt(FileUriOf(StringMember(params, "oldUri")), session, document);
  } else {
    const std::string& revision = StringMember(params, "revision");
    if (path.empty()) throw RpcError(ErrorCode::kInvalidParams, kNotLocal);
    old_text = revision.empty() ? ReadOldModel(path, path, new_text.options)
                                : ReadOldModel(checkout.emplace(revision, path).path(),
                                               revision + ":" + path, new_text.options);
  }
  const DiffModel before = LoadForDiff(std::move(old_text));
  const DiffModel after = LoadForDiff(std::move(new_text));
  Json result =
      DiffAsJson(CompareModels(before, after, session.interrupt()), [&](bool is_new, Span span) {
        const auto position = [&](Offset offset) -> nlohmann::ordered_json {
          const Position at =
              (is_new ? after : before).analysis->document().PositionOf(offset, document.unit());
          return {{"line", at.line}, {"character", at.column}};
        };
        return nlohmann::ordered_json{
            {"range", {{"start", position(span.begin)}, {"end", position(span.end)}}}};
      });
  if (checkout) {
    result["oldText"] = before.analysis->document().Text();
  } else {
    result["oldUri"] =
        before.origin.path.empty() ? before.origin.name : UriOfPath(before.origin.path);
  }
  return result;
}

}  // namespace

extern const Feature kDiff{[](Registry& registry) {
  registry.Advertise("experimental.graphdefDiff", true);
  registry.OnLongRequest("graphdef/diff", DiffRequest);
}};

}  // namespace graphdef::features
