// Edits to a node's text that follow its layout: one line or many, its indent, its line ends.
#pragma once

#include <string>
#include <string_view>

#include "core/document/document.h"
#include "core/graph/node_syntax.h"

namespace graphdef {

bool SpansLines(Field field);  // whether its value does

// Lays out fields written on one line as protobuf prints them, each line starting with `indent`
// and ending with `line_end`.
std::string Unfolded(std::string_view fields, std::string_view indent, std::string_view line_end);

// Adds `fields`, written on one line, at the end of the closed message `message`.
TextEdit AppendFields(const Document& document, Field message, std::string_view fields);

// Adds a node, given as its fields on one line, above `neighbour` and its comments.
TextEdit InsertNodeBefore(const Document& document, const NodeSyntax& neighbour,
                          std::string_view fields);

// Removes a field or list element inside a node, with its separator, and its line if nothing else
// is on it. Unlike in an EditSet, a comment beside it stays.
TextEdit RemoveField(const Document& document, Field field);

// `attr { key: "T" value { type: DT_FLOAT } }` from `T` and `type: DT_FLOAT`.
std::string AttrEntryText(std::string_view key, std::string_view value);

}  // namespace graphdef
