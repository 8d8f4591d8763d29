// Finds the graph in one of TensorBoard's event files: a TFRecord file of Event messages.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "core/schema/schema.h"
#include "core/support/byte_source.h"

namespace graphdef {

// Each takes the start of a file.
bool IsRecordFile(std::string_view start);
bool IsEventFile(std::string_view start);

struct EventGraph {
  std::string bytes;
  FileKind kind = FileKind::kGraph;  // kGraph or kMetaGraph
  size_t count = 0;                  // How many graphs were logged in the same way as this one.
};

// Returns the last `graph_def` in the file, as TensorBoard shows it, or else the last
// `meta_graph_def`, or else the last graph from tf.summary.trace_export. If `kind` is set, only
// that kind is considered. Returns nullopt if there is no graph. A last record that is incomplete
// is skipped, because training may still be writing it. Throws InputError if the file is damaged.
std::optional<EventGraph> FindEventGraph(const ByteSource& file, std::optional<FileKind> kind);

}  // namespace graphdef
