// The FieldParser method for field names in square brackets. In TensorFlow's files, such names
// occur only inside a google.protobuf.Any.
#include "core/syntax/field_parser.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

const MessageInfo* FindAnyType(const MessageInfo& any, std::string_view url) {
  for (const std::string_view host : {"type.googleapis.com/", "type.googleprod.com/"}) {
    if (!url.starts_with(host)) continue;
    for (const MessageInfo* type : any.any_types) {
      if (type->full_name == url.substr(host.size())) return type;
    }
  }
  return nullptr;
}

}  // namespace

// Parses a field named `[an.extension]` or, inside an Any, `[type.googleapis.com/pkg.Message]`.
void FieldParser::ParseBracketedField(Open& open) {
  Span name = tokens_.current().span;
  std::string path;
  do {
    if (!path.empty()) path += tokens_.current().symbol;
    tokens_.Advance();
    if (!tokens_.At(TokenKind::kIdentifier)) return problems_.FailUnexpected("a type name");
    path += tokens_.Text(tokens_.current());
    tokens_.Advance();
  } while (tokens_.At('.') || tokens_.At('/'));
  if (!tokens_.Take(']')) return problems_.FailUnexpected("']'");
  name.end = tokens_.previous().end;

  const bool in_any = open.Is(MessageRole::kAny);
  const MessageInfo* type = in_any ? FindAnyType(*open.message, path) : nullptr;
  if (type == nullptr && open.message != nullptr) {
    problems_.Reject({.kind = ProblemKind::kUnknownField,
                      .span = name,
                      .message = in_any
                                     ? "TensorFlow's schema has no type " + Quoted(path)
                                     : open.message->name + " has no extension " + Quoted(path)});
  } else if (in_any && open.set_slots != 0) {
    problems_.Reject({.kind = ProblemKind::kDuplicateField,
                      .span = name,
                      .message = "an Any can hold only one value"});
  }
  const bool has_colon = tokens_.Take(':');
  if (type != nullptr && tokens_.AtOpener()) {
    const uint32_t index = AddRecord(open, nullptr, name, false);
    ParseMessage(open, index, type);
    open.set_slots |= SlotOf(open.message->fields[0]);
    if (tree_.records.size() > index + 1) open.set_slots |= SlotOf(open.message->fields[1]);
    return;  // Protobuf accepts no ';' or ',' after an expanded Any.
  }
  if (type != nullptr || (!has_colon && !tokens_.AtOpener())) problems_.FailUnexpected("'{'");
  if (tokens_.At('[')) {
    ParseList(open, nullptr, name, has_colon);
  } else {
    ParseValue(open, nullptr, name, false);
  }
  if (!tokens_.Take(';')) tokens_.Take(',');
}

}  // namespace graphdef
