#include "server/cli/input.h"

#include <fmt/core.h>

#include <filesystem>
#include <optional>
#include <system_error>
#include <utility>

#include "core/analysis/wrong_kind.h"
#include "core/binary/conversion.h"
#include "core/binary/recognition.h"
#include "server/cli/configuration.h"
#include "server/cli/file_names.h"
#include "server/cli/graph_options.h"
#include "server/cli/write_output.h"
#include "server/io/unreadable.h"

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
  throw InputError(
      AboutFile(path, "it is a folder, and has no saved_model.pb or saved_model.pbtxt"));
}

// Returns which message a binary file holds, or nullopt if the file is text.
std::optional<FileKind> BinaryKind(const InputText& source) {
  const std::string_view bytes = source.text;
  const std::optional<FileKind> asked = source.options.kind;
  if (bytes.empty() && HasBinaryName(source.origin.name) && asked != FileKind::kForeign) {
    return asked.value_or(FileKind::kGraph);
  }
  if (!HasControlBytes(bytes)) return std::nullopt;
  const std::optional<BinaryGuess> guess = GuessBinaryKind(bytes);
  if (!guess && !HasBinaryName(source.origin.name) && !IsMostlyBinary(bytes)) return std::nullopt;
  if (asked && *asked != FileKind::kForeign) return asked;
  if (!guess) {
    throw ForeignBinary(
        "it is binary, but not a GraphDef, FunctionDef, FunctionDefLibrary, MetaGraphDef or "
        "SavedModel");
  }
  if (guess->truncated) {
    throw InputError(fmt::format("it is a binary {} that is cut short", KindName(guess->kind)));
  }
  return guess->kind;
}

void Decode(InputText& source) {
  RefuseUnreadable(source.text);
  const std::optional<FileKind> kind = BinaryKind(source);
  if (!kind) return;
  PrintedMessage printed = BinaryToText(source.text, *RootMessage(*kind));
  source.text = std::move(printed.text);
  source.origin.binary = true;
  source.origin.loss = std::move(printed.loss);
  source.options.kind = kind;
}

std::string BinaryFor(const std::string& path, FileKind kind, std::string_view text) {
  try {
    if (kind == FileKind::kForeign) throw InputError("the text is not a TensorFlow graph");
    return TextToBinary(text, *RootMessage(kind));
  } catch (const InputError& error) {
    throw InputError(AboutFile(path, fmt::format("not written: {}", error.what())));
  }
}

}  // namespace

InputText ReadSource(const Arguments& arguments, const std::string& path) {
  InputText source{.origin = Locate(arguments, path)};
  Configuration configuration = ConfigurationFor(arguments, source.origin.name);
  source.options = std::move(configuration.options);
  source.options.fixes = false;
  source.deny_warnings = configuration.deny_warnings;
  source.origin.stamp = StampOf(source.origin.path);
  source.text = ReadFile(source.origin.path);
  try {
    Decode(source);
  } catch (const ForeignBinary& error) {
    throw ForeignBinary(AboutFile(source.origin.name, error.what()));
  } catch (const InputError& error) {
    throw InputError(AboutFile(source.origin.name, error.what()));
  }
  ApplyWeightsOption(arguments, source);
  return source;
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

void WriteBack(const Origin& origin, FileKind kind, std::string_view text) {
  RequireLossless(origin);
  if (origin.is_stdin()) return WriteOutput("-", ContentOf(text));
  if (!origin.binary) return RewriteInput(origin, ContentOf(text));
  RewriteInput(origin, ContentOf(BinaryFor(origin.path, kind, text)));
}

void WriteGraph(const std::string& path, FileKind kind, std::string_view text) {
  if (HasBinaryName(path)) return WriteOutput(path, ContentOf(BinaryFor(path, kind, text)));
  WriteOutput(path, ContentOf(text));
}

}  // namespace graphdef
