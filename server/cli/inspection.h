// Helpers shared by the commands that inspect one graph: `inspect`, `query` and `locate`.
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "server/cli/input.h"
#include "server/io/source_lines.h"

namespace graphdef {

using OrderedJson = nlohmann::ordered_json;

// Adds FILE after the verb's other positionals, `--format` and the options of ReadsGraphs.
Verb& AsksAboutGraph(Verb& verb);

// Opens the FILE argument, which must hold a graph. Warns if it has a syntax error, since nodes may
// then be missing from the answer.
Input OpenGraphArgument(const Arguments& arguments);

// Looks for Python files under the working directory.
SourceLines SourceLinesOf(const Input& input);

bool WantsJson(const Arguments& arguments);
// Prints `value` on one line, or indented by `indent` spaces per level if that is not negative.
void PrintJson(const OrderedJson& value, int indent = -1);

OrderedJson NamesToJson(const std::vector<const Node*>& nodes);
OrderedJson ToJson(const Shape& shape);  // an unknown rank or dimension becomes null
OrderedJson ToJson(const std::optional<SourceLine>& source);
OrderedJson ToJson(DataType dtype);  // null if it is unknown

// Returns `name`, untruncated, with escapes that make it safe to print to a terminal or a CI log.
std::string Shown(std::string_view name);

std::string DataTypeText(DataType dtype);  // "?" if it is unknown

// Prints rows with their columns aligned. The caller must have escaped any control characters.
void PrintTable(const std::vector<std::vector<std::string>>& rows, std::string_view indent = "");
// Returns what PrintTable prints, but with the columns from `numbers_from` on aligned to the right.
std::string TableText(const std::vector<std::vector<std::string>>& rows,
                      std::string_view indent = "", size_t numbers_from = SIZE_MAX);

}  // namespace graphdef
