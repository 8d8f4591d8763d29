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

// All that the comparison needs from the session, so that it can run while the documents change.
struct DiffJob {
  InputText after;
  std::optional<InputText> before;  // Set if the old model is open too.
  std::string old_path;
  std::string revision;  // If it is not empty, `old_path` is read from git.
  ColumnUnit unit = ColumnUnit::kByte;
};

InputText SnapshotOf(const OpenDocument& document) {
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

Json RunDiffJob(DiffJob job, const Interrupt& interrupt) {
  std::optional<GitCheckout> checkout;
  if (!job.revision.empty()) {
    job.before = ReadOldModel(checkout.emplace(job.revision, job.old_path).path(),
                              job.revision + ":" + job.old_path, job.after.options);
  } else if (!job.before) {
    job.before = ReadOldModel(job.old_path, job.old_path, job.after.options);
  }
  const DiffModel before = LoadForDiff(std::move(*job.before));
  const DiffModel after = LoadForDiff(std::move(job.after));
  Json result = DiffAsJson(CompareModels(before, after, interrupt), [&](bool is_new, Span span) {
    const auto position = [&](Offset offset) -> nlohmann::ordered_json {
      const Position at =
          (is_new ? after : before).analysis->document().PositionOf(offset, job.unit);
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

Json DiffRequest(Session& session, const Json& params) {
  const OpenDocument& document = session.DocumentOf(params);
  DiffJob job{.after = SnapshotOf(document), .unit = document.unit()};
  if (!Member(params, "revision").is_null()) {
    job.revision = StringMember(params, "revision");
    job.old_path = job.after.origin.path;
  } else {
    const std::string uri = FileUriOf(StringMember(params, "oldUri"));
    job.old_path = PathOfUri(uri).value_or("");
    for (const OpenDocument* open : session.documents()) {
      // Compared with its own file, a document shows what is not saved yet.
      if (open != &document && FileUriOf(open->uri()) == uri) job.before = SnapshotOf(*open);
    }
  }
  if (job.old_path.empty() && !job.before)
    throw RpcError(ErrorCode::kInvalidParams, "the old model is not a local file");
  return RunDiffJob(std::move(job), session.interrupt());
}

}  // namespace

extern const Feature kDiff{[](Registry& registry) {
  registry.Advertise("experimental.graphdefDiff", true);
  registry.OnLongRequest("graphdef/diff", DiffRequest);
}};

}  // namespace graphdef::features
