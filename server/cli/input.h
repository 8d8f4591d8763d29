// Reads the graphs that a command is given, and writes them back. On failure, these functions throw
// InputError with the path in the message.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/analysis.h"
#include "core/support/input_error.h"
#include "server/cli/command.h"
#include "server/io/files.h"
#include "server/io/graph_file.h"

namespace graphdef {

// Where a text came from.
struct Origin {
  std::string path;  // as given; for a SavedModel folder, the file in it; "-" for stdin
  std::string name;  // the name shown in output: `path`, or the value of --stdin-filename
  // True if the file is binary and was converted to text, so line numbers do not refer to the file.
  bool binary = false;
  std::shared_ptr<const ByteSource> bytes;  // of a binary file; its text's handles refer to them
  // Describes the first thing in a binary file that text cannot represent, such as an unknown
  // field.
  std::string loss;
  size_t event_graphs = 0;  // see GraphFile::event_graphs
  FileStamp stamp;          // the file's size and modification time just before it was read
  std::vector<std::string> configuration_files;  // see Configuration::files

  bool is_stdin() const { return path == "-"; }
};

struct InputText {
  Origin origin;
  std::string text;
  Options options;  // from the config file and the options of Verb::ReadsGraphs; `fixes` is off
  bool deny_warnings = false;
  std::shared_ptr<const SourceText> mapped;  // Only from MapSource. It takes the place of `text`.

  std::string_view view() const { return mapped != nullptr ? mapped->view() : text; }
};

// Reads a graph as text, with its configuration. `path` is a text or binary file, a SavedModel
// folder, or "-" for stdin. Thread-safe.
InputText ReadSource(const Arguments& arguments, const std::string& path,
                     Folding folding = Folding::kHandles);

// Like ReadSource, but maps a large text file. It is only for a command that writes no file.
InputText MapSource(const Arguments& arguments, const std::string& path);

// Replaces a binary file's text with the one that `convert` writes, as if it had been read with
// Folding::kNone. Does nothing to a text file.
void UseFullText(InputText& source);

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

// Throws if a binary file's text, read with Folding::kNone, lacks some of its data.
void RequireLossless(const Origin& origin);

// Throws if a binary file has been overwritten since it was opened. Checks that needed its tensors
// have then been skipped.
void RequireUnchanged(const Origin& origin);

// Returns `text` with the values in place of the handles into `origin`. Every part of a binary
// file's text must pass through this before it is written as text.
std::string FullText(const Origin& origin, std::string_view text);

// Replaces the file that `origin` names, in binary if it was binary. For stdin, prints the text.
// Throws if the file has changed since it was read.
void WriteBack(const Origin& origin, FileKind kind, std::string_view text);

// Writes a text that was made from `origin`; "-" is stdout. The output is binary if `path` ends in
// .pb, .meta or .binpb, or if `origin` is binary and the output is neither a terminal nor named
// like a text file.
void WriteGraph(const std::string& path, const Origin& origin, FileKind kind,
                std::string_view text);

}  // namespace graphdef
