#include "server/cli/input.h"

#include <fmt/core.h>

#include <filesystem>
#include <optional>
#include <system_error>
#include <utility>

#include "core/binary/conversion.h"
#include "core/binary/recognition.h"
#include "server/cli/configuration.h"
#include "server/cli/file_names.h"
#include "server/io/files.h"
#include "server/io/unreadable.h"

namespace graphdef {
namespace {

namespace fs = std::filesystem;

std::string About(const std::string& path, std::string_view message) {
  return fmt::format("{}: {}", PrintablePath(path), message);
}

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
  throw InputError(About(path, "it is a folder, and has no saved_model.pb or saved_model.pbtxt"));
}

// Absent if the bytes are text.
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
        "it is binary, but no GraphDef, FunctionDef, FunctionDefLibrary, MetaGraphDef or "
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

void WriteBinary(const std::string& path, FileKind kind, std::string_view text) {
  std::string bytes;
  try {
    if (kind == FileKind::kForeign) throw InputError("the text is not a TensorFlow graph");
    bytes = TextToBinary(text, *RootMessage(kind));
  } catch (const InputError& error) {
    throw InputError(About(path, fmt::format("not written: {}", error.what())));
  }
  WriteFile(path, bytes);
}

}  // namespace

InputText ReadSource(const Arguments& arguments, const std::string& path) {
  InputText source{.origin = Locate(arguments, path)};
  Configuration configuration = ConfigurationFor(arguments, source.origin.name);
  source.options = std::move(configuration.options);
  source.options.fixes = false;
  source.deny_warnings = configuration.deny_warnings;
  source.text = ReadFile(source.origin.path);
  try {
    Decode(source);
  } catch (const ForeignBinary& error) {
    throw ForeignBinary(About(source.origin.name, error.what()));
  } catch (const InputError& error) {
    throw InputError(About(source.origin.name, error.what()));
  }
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
  if (const Graph* graph = input.analysis.model().main_graph()) return *graph;
  throw InputError(About(input.origin.name, input.analysis.document().kind() == FileKind::kForeign
                                                ? "it is not a TensorFlow graph"
                                                : "it holds no graph"));
}

void RequireLossless(const Origin& origin) {
  if (origin.loss.empty()) return;
  throw InputError(
      About(origin.name, fmt::format("text cannot hold {}, so that would be lost", origin.loss)));
}

void WriteBack(const Origin& origin, FileKind kind, std::string_view text) {
  RequireLossless(origin);
  if (origin.binary && !origin.is_stdin()) return WriteBinary(origin.path, kind, text);
  WriteFile(origin.path, text);
}

void WriteGraph(const std::string& path, FileKind kind, std::string_view text) {
  if (HasBinaryName(path)) return WriteBinary(path, kind, text);
  WriteFile(path, text);
}

}  // namespace graphdef
