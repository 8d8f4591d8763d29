// Reads a graph file, text or binary, as text, and turns such a text back into a binary file.
//
// The text of a binary file has handles (see core/syntax/handle.h) in place of its large tensors.
// With GraphFile::binary in Options::binary, an Analysis reads through them: Field::String,
// Field::Numbers and Field::handle give the values, the bytes and their hash on demand. Before such
// a text goes into a text file, Unfold (core/document/unfolding.h) must replace the handles.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/binary/printer.h"
#include "core/schema/schema.h"
#include "core/support/byte_source.h"
#include "core/support/input_error.h"
#include "core/support/source_text.h"
#include "server/io/files.h"
#include "server/io/write_file.h"

namespace graphdef {

struct GraphFileOptions {
  std::string name;              // the name for error messages, if it is not the path
  std::optional<FileKind> kind;  // If unset, the message type is detected from the content.
  bool has_binary_name = false;  // This decides for a file that is empty or hard to recognize.
  Folding folding = Folding::kHandles;
  uint64_t max_printed_size = UINT64_MAX;  // A binary file whose text is longer is refused.
  bool may_map = false;                    // See MapText for when this is safe.
};

struct GraphFile {
  std::string text;
  std::shared_ptr<const SourceText> mapped;  // If set, this takes the place of `text`.
  FileStamp stamp;                           // from just before the file was read
  // The rest is set only for a binary file.
  std::shared_ptr<const ByteSource> binary;  // It stays usable after the file has been rewritten.
  FileKind kind = FileKind::kForeign;
  std::string loss;  // see PrintedMessage::loss
  // For a TensorBoard event file, how many graphs it holds. `text` and `binary` are of the last
  // one.
  size_t event_graphs = 0;
};

// Thrown for a binary file that is not a GraphDef, FunctionDef, FunctionDefLibrary, MetaGraphDef or
// SavedModel, such as fingerprint.pb.
struct ForeignBinary : InputError {
  using InputError::InputError;
};

// Reads a file, or stdin for "-", or the graph in an event file. The large tensors of a large
// binary file are not read. Throws InputError, with the file's name in the message.
GraphFile ReadGraphFile(const std::string& path, const GraphFileOptions& options);

// Returns the source that ReadGraphFile would give for the binary file at `path`, without decoding
// it.
std::shared_ptr<const ByteSource> OpenBinaryFile(const std::string& path);

// Encodes `text` for WriteFile or RewriteFile. `binary` is the file that the text's handles refer
// to, or null. Throws InputError, with the line but no path, if the text has a format error or an
// invalid handle. The result copies the handles' bytes as it is written, and throws if their file
// has changed.
FileContent BinaryContent(std::string_view text, FileKind kind,
                          std::shared_ptr<const ByteSource> binary);

}  // namespace graphdef
