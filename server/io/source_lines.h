// Finds the line of Python that made a node, from the stack traces in a graph or beside it.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph/model.h"
#include "core/inspect/stack_traces.h"
#include "core/rules/finding.h"

namespace graphdef {

struct SourceLine {
  StackFrame frame;
  std::string path;  // where the frame's file is now, or "" if it is under none of the roots
  std::string name;  // `path` from its root, or else the frame's file
};

// Returns, for example, "models/net.py:12 in call". It may contain any bytes.
std::string ToString(const SourceLine& source);

// It reads nothing until the first lookup, and is valid until the next edit of the document.
class SourceLines {
 public:
  // `graph_path` is the document's file. Python files are looked for under `roots`. `model` is the
  // document's, and may be null at the cost of a pass over the document.
  SourceLines(const Document& document, const Model* model, std::string graph_path,
              std::vector<std::string> roots);

  // If the node has no trace, this tries the nodes that it was made from.
  std::optional<SourceLine> Of(const Node& node);
  std::optional<SourceLine> Of(const Finding& finding);

  // Says why the stack traces could not be read, after a lookup. Empty if nothing is wrong.
  const std::string& problem() const { return problem_; }

 private:
  void Load();
  std::optional<SourceLine> Find(std::string_view node, std::string_view function);

  const Document& document_;
  const Model* model_;
  std::string graph_path_;
  std::vector<std::string> roots_;
  bool is_loaded_ = false;
  std::vector<std::shared_ptr<const StackTraces>> traces_;
  std::map<std::string, SourceLine> files_;  // by the frame's file
  std::string problem_;
};

}  // namespace graphdef
