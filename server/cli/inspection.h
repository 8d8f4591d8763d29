// What the commands that answer a question about one graph have in common.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "server/cli/input.h"

namespace graphdef {

using OrderedJson = nlohmann::ordered_json;

// Adds FILE after the verb's other positionals, `--format` and the options of ReadsGraphs.
Verb& AsksAboutGraph(Verb& verb);

// Opens FILE, which must hold a graph, and warns if syntax errors may have cost it nodes.
Input OpenGraphArgument(const Arguments& arguments);

// The body that `--function` names, or else the nodes of the main graph. A file that holds one
// function and nothing else stands for its body.
const Scope& ChosenScope(const Arguments& arguments, const Input& input);

bool WantsJson(const Arguments& arguments);
void PrintJson(const OrderedJson& value);

OrderedJson NamesToJson(const std::vector<const Node*>& nodes);
OrderedJson ToJson(const Shape& shape);  // null stands for an unknown rank or dimension
OrderedJson ToJson(DataType dtype);      // null if it is unknown

// The whole of a name, safe for a terminal and a CI log.
std::string Shown(std::string_view name);

std::string DataTypeText(DataType dtype);  // "?" if it is unknown

// Pads the columns to line up. The cells must be printable.
void PrintTable(const std::vector<std::vector<std::string>>& rows, std::string_view indent = "");

}  // namespace graphdef
