// Reading the graphs that a command is given, and writing them back. All of it throws InputError,
// with the path in the message.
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
  std::string path;     // as given; for a SavedModel folder, the file in it; "-" for stdin
  std::string name;     // for output: `path`, or --stdin-filename
  bool binary = false;  // the text is our print of a binary file, so its lines mean nothing there
  std::string loss;     // what the print of a binary file lacks, such as an unknown field
  FileStamp stamp;      // from before the file was read

  bool is_stdin() const { return path == "-"; }
};

struct InputText {
  Origin origin;
  std::string text;
  Options options;  // from the config file and the options of Verb::ReadsGraphs; `fixes` is off
  bool deny_warnings = false;
};

// A binary file of none of the five kinds, such as the fingerprint.pb of a SavedModel.
struct ForeignBinary : InputError {
  using InputError::InputError;
};

// `path` is a text or binary file, a SavedModel folder, or "-". Thread-safe.
InputText ReadSource(const Arguments& arguments, const std::string& path);

struct Input {
  Origin origin;
  Analysis& analysis;  // not yet settled
};

// For commands that work on one file. The analysis is never freed, which saves time at exit.
Input OpenInput(InputText source);
Input OpenInput(const Arguments& arguments, const std::string& path);

// Throws unless the input is one of the five kinds and holds a graph.
const Graph& MainGraph(const Input& input);

// From 0, in characters, as an editor shows it: a byte order mark takes no column.
Position ShownPosition(const Document& document, Offset offset);

// Throws if the text lacks part of a binary file. Call it before writing the graph anywhere.
void RequireLossless(const Origin& origin);

// Replaces the file that `origin` names, in binary if it was binary. For stdin, prints the text.
// Throws if the file has changed since it was read.
void WriteBack(const Origin& origin, FileKind kind, std::string_view text);

// Writes binary if `path` ends in .pb, .meta or .binpb, and text otherwise; "-" is stdout.
void WriteGraph(const std::string& path, FileKind kind, std::string_view text);

}  // namespace graphdef
