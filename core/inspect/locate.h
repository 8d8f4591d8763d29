// Finding in a file the nodes and functions that an error log names.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/graph/model.h"

namespace graphdef {

struct Located {
  std::string mention;                 // the name as the log spells it
  const Node* node = nullptr;          // null if the mention is of a function
  const Function* function = nullptr;  // the one named, or the one around `node`
  bool by_original_name = false;       // the node's debug info has the name
};

struct LocateResult {
  std::vector<Located> places;        // in the order of the log, each once
  std::vector<std::string> warnings;  // sentences about what was not found
};

LocateResult Locate(const Model& model, std::string_view log);

// The name of the node or function, with its quotes.
Span SpanOf(const Located& place);
std::string Summarize(const Located& place);  // on one printable line

}  // namespace graphdef
