// Reads the graphs that a command is given, and writes them back. On failure, these functions throw
// InputError with the path in the message.
#pragma once

#include <string>
#include <string_view>

#include "core/analysis/analysis.h"
#include "core/support/input_error.h"
#include "server/cli/command.h"
#include "server/io/files.h"

namespace graphdef {

// Where a text came from.
struct Origin {
  std::string path;  // as given; for a SavedModel folder, the file in it; "-" for stdin
  std::string name;  // the name shown in output: `path`, or the value of --stdin-filename
  // True if the file is binary and was converted to text, so line numbers do not refer to the file.
  bool binary = false;
  // Describes what was lost in converting a binary file to text, such as an unknown field.
  std::string loss;
  FileStamp stamp;  // the file's size and modification time just before it was read

  bool is_stdin() const { return path == "-"; }
};

struct InputText {
  Origin origin;
  std::string text;
  Options options;  // from the config file and the options of Verb::ReadsGraphs; `fixes` is off
  bool deny_warnings = false;
};

// Thrown for a binary file that is not a GraphDef, FunctionDef, FunctionDefLibrary, MetaGraphDef or
// SavedModel, such as fingerprint.pb.
struct ForeignBinary : InputError {
  using InputError::InputError;
};

// Reads a graph as text, with its configuration. `path` is a text or binary file, a SavedModel
// folder, or "-" for stdin. Thread-safe.
InputText ReadSource(const Arguments& arguments, const std::string& path);

struct Input {
  Origin origin;
  Analysis& analysis;  // its whole-graph passes have not run yet; see RunPendingPasses
};

// Parses the input of a command that works on one file. The analysis is never freed, which saves
// time at exit.
Input OpenInput(InputText source);
Input OpenInput(const Arguments& arguments, const std::string& path);

// Returns the input's main graph. Throws if the file is not a TensorFlow message or has no graph.
const Graph& MainGraph(const Input& input);

// Returns the zero-based position of `offset` as an editor shows it: columns count characters, and
// a byte order mark takes no column.
Position ShownPosition(const Document& document, Offset offset);

// Throws if converting a binary file to text lost data. Call it before writing the graph anywhere.
void RequireLossless(const Origin& origin);

// Replaces the file that `origin` names, in binary if it was binary. For stdin, prints the text.
// Throws if the file has changed since it was read.
void WriteBack(const Origin& origin, FileKind kind, std::string_view text);

// Writes binary if `path` ends in .pb, .meta or .binpb, and text otherwise; "-" is stdout.
void WriteGraph(const std::string& path, FileKind kind, std::string_view text);

}  // namespace graphdef
