// Edits to a node's text that match its existing layout: line breaks, indent and line endings.
#pragma once

#include <string>
#include <string_view>

#include "core/document/document.h"
#include "core/graph/node_syntax.h"

namespace graphdef {

bool SpansLines(Field field);  // whether the field's value contains a line break

// Returns the tokens of `text` on one line, without its comments.
std::string OnOneLine(std::string_view text);

// Spreads `fields`, written on one line, over several lines as protobuf prints them. Each line
// starts with `indent` and ends with `line_end`.
std::string Unfolded(std::string_view fields, std::string_view indent, std::string_view line_end);

// Appends `fields`, written on one line, to `message`, which must have its closing brace.
TextEdit AppendFields(const Document& document, Field message, std::string_view fields);

// Inserts a new node above `neighbour` and its comments. `fields` is the new node's contents,
// written on one line.
TextEdit InsertNodeBefore(const Document& document, const NodeSyntax& neighbour,
                          std::string_view fields);

// Removes a field or list element inside a node, with its separator, and its line if nothing else
// is on it. Unlike EditSet::Remove, this keeps a comment on the same line.
TextEdit RemoveField(const Document& document, Field field);

// For example, key `T` and value `type: DT_FLOAT` give `attr { key: "T" value { type: DT_FLOAT }
// }`.
std::string AttrEntryText(std::string_view key, std::string_view value);

}  // namespace graphdef
