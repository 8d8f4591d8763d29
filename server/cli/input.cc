#include "server/cli/input.h"

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>
#include <optional>
#include <system_error>
#include <utility>

#include "core/analysis/wrong_kind.h"
#include "core/document/unfolding.h"
#include "core/graph/tags.h"
#include "server/cli/configuration.h"
#include "server/cli/file_names.h"
#include "server/cli/graph_options.h"
#include "server/cli/write_output.h"

namespace graphdef {
namespace {

namespace fs = std::filesystem;

Origin Locate(const Arguments& arguments, const std::string& path) {
  if (path == "-") {
    return {path, arguments.Has("--stdin-filename") ? arguments.Value("--stdin-filename") : path};
  }
  std::error_code error;
  if (!fs::is_directory(path, error)) return {path, path};
  for (const char* name : {"saved_model.pb", "saved_model.pbtxt"}) {
    const std::string file = (fs::path(path) / name).string();
    if (fs::exists(file, error)) return {file, file};
  }
  throw InputError(AboutFile(path,
                             "it is a folder, and has no saved_model.pb or saved_model.pbtxt; for "
                             "a checkpoint, name its .meta file"));
}

FileContent BinaryFor(const std::string& path, const Origin& origin, FileKind kind,
                      std::string_view text) {
  try {
    return BinaryContent(text, kind, origin.bytes);
  } catch (const InputError& error) {
    throw InputError(AboutFile(path, fmt::format("not written: {}", error.what())));
  }
}

bool IsWrittenAsBinary(const Origin& origin, std::string_view path) {
  if (path == "-") return origin.binary && isatty(STDOUT_FILENO) == 0;
  return HasBinaryName(path) || (origin.binary && !HasTextName(path));
}

InputText ReadOrMap(const Arguments& arguments, const std::string& path, Folding folding,
                    bool may_map) {
  InputText source{.origin = Locate(arguments, path)};
  Configuration configuration = ConfigurationFor(arguments, source.origin.name);
  source.options = std::move(configuration.options);
  source.options.fixes = false;
  source.deny_warnings = configuration.deny_warnings;
  Origin& origin = source.origin;
  GraphFile file = ReadGraphFile(origin.path, {.name = origin.name,
                                               .kind = source.options.kind,
                                               .has_binary_name = HasBinaryName(origin.name),
                                               .folding = folding,
                                               .may_map = may_map});
  source.text = std::move(file.text);
  source.mapped = std::move(file.mapped);
  origin.stamp = file.stamp;
  origin.configuration_files = std::move(configuration.files);
  origin.binary = file.binary != nullptr;
  origin.loss = std::move(file.loss);
  origin.event_graphs = file.event_graphs;
  origin.bytes = source.options.binary = std::move(file.binary);
  if (origin.binary) source.options.kind = file.kind;
  ApplyWeightsOption(arguments, source);
  return source;
}

}  // namespace

InputText ReadSource(const Arguments& arguments, const std::string& path, Folding folding) {
  return ReadOrMap(arguments, path, folding, /*may_map=*/false);
}

InputText MapSource(const Arguments& arguments, const std::string& path) {
  return ReadOrMap(arguments, path, Folding::kHandles, /*may_map=*/true);
}

void UseFullText(InputText& source) {
  if (!source.origin.binary) return;
  try {
    source.text =
        PrintBinary(*source.origin.bytes, *RootMessage(*source.options.kind), Folding::kNone).text;
  } catch (const InputError& error) {
    throw InputError(AboutFile(source.origin.name, error.what()));
  }
}

Input OpenInput(InputText source) {
  return {std::move(source.origin),
          *new Analysis(std::move(source.text), std::move(source.options))};
}

Input OpenInput(const Arguments& arguments, const std::string& path) {
  return OpenInput(ReadSource(arguments, path));
}

const Graph& MainGraph(const Input& input) {
  const Document& document = input.analysis.document();
  if (const std::optional<Finding> wrong = FindWrongKind(document, input.analysis.options())) {
    throw InputError(AboutFile(input.origin.name, wrong->message));
  }
  const std::string mismatch =
      WhyTagsMatchNothing(input.analysis.model(), input.analysis.options().tags);
  if (!mismatch.empty()) throw InputError(AboutFile(input.origin.name, mismatch));
  if (const Graph* graph = input.analysis.model().main_graph()) return *graph;
  throw InputError(AboutFile(input.origin.name, document.kind() == FileKind::kForeign
                                                    ? WhyForeign(document, input.analysis.options())
                                                    : "it holds no graph"));
}

Position ShownPosition(const Document& document, Offset offset) {
  Position position = document.PositionOf(offset, ColumnUnit::kCharacter);
  if (position.line == 0 && position.column > 0 && document.byte_order_mark_size() > 0) {
    --position.column;
  }
  return position;
}

void RequireLossless(const Origin& origin) {
  if (origin.loss.empty()) return;
  throw InputError(AboutFile(
      origin.name,
      fmt::format("the text format cannot represent {}, so that would be lost", origin.loss)));
}

void RequireUnchanged(const Origin& origin) {
  try {
    if (origin.bytes != nullptr) origin.bytes->Read(0, {});
  } catch (const InputError& error) {
    throw InputError(AboutFile(origin.name, error.what()));
  }
}

std::string FullText(const Origin& origin, std::string_view text) {
  try {
    return Unfold(text, origin.bytes.get());
  } catch (const InputError& error) {
    throw InputError(AboutFile(origin.name, error.what()));
  }
}

void WriteBack(const Origin& origin, FileKind kind, std::string_view text) {
  if (origin.is_stdin()) return WriteOutput("-", ContentOf(FullText(origin, text)));
  if (!origin.binary) return RewriteInput(origin, ContentOf(FullText(origin, text)));
  RewriteInput(origin, BinaryFor(origin.path, origin, kind, text));
}

void WriteGraph(const std::string& path, const Origin& origin, FileKind kind,
                std::string_view text) {
  if (IsWrittenAsBinary(origin, path))
    return WriteOutput(path, BinaryFor(path, origin, kind, text));
  if (origin.bytes != nullptr) return WriteOutput(path, ContentOf(FullText(origin, text)));
  WriteOutput(path, ContentOf(text));
}

}  // namespace graphdef
