// Finds the places in a graph file that an error log is about.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/graph/model.h"

namespace graphdef {

struct Located {
  std::string mention;                 // the name as the log spells it
  const Node* node = nullptr;          // null if the log mentions a function
  const Function* function = nullptr;  // the mentioned function, or the one that contains `node`
  std::string remark;     // how the node relates to the mention, unless it has that very name
  bool is_guess = false;  // nothing has the name, and this may be what was meant
};

struct LocateResult {
  std::vector<Located> places;        // in the order of the log, without duplicates
  std::vector<std::string> warnings;  // messages about names not found or results omitted
};

LocateResult Locate(const Model& model, std::string_view log);

// Returns the span of the node's or function's name, including the quotes.
Span SpanOf(const Located& place);
std::string Summarize(const Located& place);  // one line, with unprintable characters escaped

}  // namespace graphdef
