#include "server/io/graph_file.h"

#include <fmt/core.h>

#include <utility>

#include "core/binary/encoder.h"
#include "core/binary/event_file.h"
#include "core/binary/recognition.h"
#include "core/document/document.h"
#include "server/io/file_source.h"
#include "server/io/mapped_text.h"
#include "server/io/unreadable.h"

namespace graphdef {
namespace {

constexpr size_t kLargestLoadedBinary = kBytesThatShowKind;
constexpr size_t kBytesThatShowText = 4096;

// Returns which message a binary file holds, or nullopt if the file is text. `bytes` are the file's
// start, or all of it if `is_whole`.
std::optional<FileKind> BinaryKind(std::string_view bytes, bool is_whole,
                                   const GraphFileOptions& options) {
  RefuseUnreadable(bytes);
  const std::optional<FileKind> asked = options.kind;
  if (bytes.empty() && options.has_binary_name && asked != FileKind::kForeign) {
    return asked.value_or(FileKind::kGraph);
  }
  if (!HasControlBytes(bytes)) return std::nullopt;
  const std::optional<BinaryGuess> guess = GuessBinaryKind(bytes);
  const std::string_view foreign = guess ? "" : DescribeForeignBinary(bytes);
  if (!guess && foreign.empty() && !options.has_binary_name && !IsMostlyBinary(bytes))
    return std::nullopt;
  if (asked && *asked != FileKind::kForeign) {
    if ((guess ? guess->kind == asked : foreign.empty()) || MayBeKind(bytes, *asked)) return asked;
    if (guess) {
      throw InputError(
          fmt::format("the file is a binary {}, but --kind or the kind setting says {}",
                      KindName(guess->kind), KindName(*asked)));
    }
  }
  if (!foreign.empty()) {
    throw ForeignBinary(
        fmt::format("it is binary, but not a GraphDef or other graph: it is {}", foreign));
  }
  if (!guess) {
    throw ForeignBinary(
        "it is binary, but not a GraphDef, FunctionDef, FunctionDefLibrary, MetaGraphDef or "
        "SavedModel");
  }
  if (guess->truncated && is_whole) {
    throw InputError(fmt::format("it is a binary {} that is cut short", KindName(guess->kind)));
  }
  return guess->kind;
}

void PrintAs(FileKind kind, std::shared_ptr<const ByteSource> binary,
             const GraphFileOptions& options, GraphFile& file) {
  PrintedMessage printed =
      PrintBinary(*binary, *RootMessage(kind), options.folding, options.max_printed_size);
  file.text = std::move(printed.text);
  file.binary = std::move(binary);
  file.kind = kind;
  file.loss = std::move(printed.loss);
}

void PrintEventGraph(const ByteSource& events, const GraphFileOptions& options, GraphFile& file) {
  const std::optional<FileKind> kind =
      options.kind == FileKind::kForeign ? std::nullopt : options.kind;
  std::optional<EventGraph> graph = FindEventGraph(events, kind);
  if (!graph) {
    throw ForeignBinary(fmt::format("it is a TensorBoard event file that holds no {}",
                                    kind ? KindName(*kind) : "graph"));
  }
  file.event_graphs = graph->count;
  PrintAs(graph->kind, std::make_shared<MemorySource>(std::move(graph->bytes)), options, file);
}

// Runs `read`, and puts the file's name in front of the message of any error.
template <typename Read>
void NameErrors(std::string_view name, const Read& read) {
  try {
    read();
  } catch (const ForeignBinary& error) {
    throw ForeignBinary(AboutFile(name, error.what()));
  } catch (const InputError& error) {
    throw InputError(AboutFile(name, error.what()));
  }
}

}  // namespace

GraphFile ReadGraphFile(const std::string& path, const GraphFileOptions& options) {
  const std::string& name = options.name.empty() ? path : options.name;
  GraphFile file{.stamp = StampOf(path)};
  if (path != "-" && file.stamp.size > kLargestLoadedBinary &&
      HasControlBytes(PeekAtFile(path, kBytesThatShowText))) {
    NameErrors(name, [&] {
      auto source = std::make_shared<FileSource>(path);
      const std::string start = source->Start(kBytesThatShowKind);
      if (IsEventFile(start)) return PrintEventGraph(*source, options, file);
      if (source->size() > kMaxDocumentSize) return;  // ReadFile reports the limit.
      if (const std::optional<FileKind> kind = BinaryKind(start, /*is_whole=*/false, options)) {
        PrintAs(*kind, std::move(source), options, file);
      }
    });
    if (file.binary != nullptr) return file;
  }
  if (options.may_map && path != "-") file.mapped = MapText(path);
  if (file.mapped != nullptr && !HasControlBytes(file.mapped->view())) {
    NameErrors(name, [&] { RefuseUnreadable(file.mapped->view()); });
    return file;
  }
  file.mapped.reset();
  file.text = ReadFile(path);
  NameErrors(name, [&] {
    if (IsEventFile(file.text))
      return PrintEventGraph(MemorySource(std::move(file.text)), options, file);
    if (const std::optional<FileKind> kind = BinaryKind(file.text, /*is_whole=*/true, options)) {
      PrintAs(*kind, std::make_shared<MemorySource>(std::move(file.text)), options, file);
    }
  });
  return file;
}

std::shared_ptr<const ByteSource> OpenBinaryFile(const std::string& path) {
  if (StampOf(path).size > kLargestLoadedBinary) return std::make_shared<FileSource>(path);
  return std::make_shared<MemorySource>(ReadFile(path));
}

FileContent BinaryContent(std::string_view text, FileKind kind,
                          std::shared_ptr<const ByteSource> binary) {
  if (kind == FileKind::kForeign) throw InputError("the text is not a TensorFlow graph");
  EncodedMessage encoded = EncodeText(text, *RootMessage(kind), binary.get());
  // The closure holds `binary` because the handles point to it.
  return [encoded = std::move(encoded), binary = std::move(binary)](const FileWriter& writer) {
    encoded.CopyTo([&](std::string_view piece) { writer.Write(piece); });
  };
}

}  // namespace graphdef
