#include "core/graph/node_syntax.h"

#include <algorithm>

#include "core/graph/model.h"
#include "core/syntax/lexer.h"

namespace graphdef {

NodeSyntax::NodeSyntax(const Node& node)
    : node_(&node),
      tree_(node.scope->model->document().Parse(*node.block)),
      name_(field().Child("name")),
      op_(field().Child("op")) {
  references_.reserve(node.input_count + node.colocation_count);
  for (const Field input : field().children("input")) references_.push_back(input);
  if (node.colocation_count == 0) return;
  for (const Field entry : attr("_class").Child("value").Child("list").children("s"))
    references_.push_back(entry);
}

Field NodeSyntax::attr(std::string_view key) const {
  if (attrs_.empty()) {
    for (const Field entry : field().children("attr")) attrs_[entry.Child("key").String()] = entry;
  }
  const auto it = attrs_.find(key);
  return it != attrs_.end() ? it->second : Field();
}

Field NodeSyntax::Func(std::string_view key, size_t index) const {
  const auto [it, is_new] = funcs_.try_emplace(std::string(key));
  if (is_new) {
    const Field value = attr(key).Child("value");
    const Field list = value.Child("list");
    for (const Field func : (list ? list : value).children("func")) it->second.push_back(func);
  }
  return index < it->second.size() ? it->second[index] : Field();
}

const Reference* NodeSyntax::ReferenceOf(Field string) const {
  const auto it = std::find(references_.begin(), references_.end(), string);
  return it != references_.end() ? node_->references + (it - references_.begin()) : nullptr;
}

Span NodeSyntax::anchor() const {
  if (const Field written = name()) return written.value_span();
  const Span word = field().name_span();
  // A node in a `[list]` has no field name of its own, so use its opening brace.
  return word.empty() ? Span{word.begin, word.begin + 1} : word;
}

Span NodeSyntax::AttrKeySpan(std::string_view key) const {
  const Field written = attr(key).Child("key");
  return written ? written.value_span() : anchor();
}

Span NodeSyntax::AttrValueSpan(std::string_view key) const {
  for (const Field item : attr(key).Child("value").children()) {
    return item.kind() == ValueKind::kMessage || item.kind() == ValueKind::kMissing
               ? item.name_span()
               : item.value_span();
  }
  return AttrKeySpan(key);
}

std::optional<Span> SpanOfEarlyInput(const Reference& reference) {
  constexpr size_t kEarlyInputs = 8;  // Each call starts from the top of the node.
  const Node& node = *reference.user;
  size_t inputs_before = &reference - node.references;
  if (node.block->has_problems || inputs_before >= std::min<size_t>(node.input_count, kEarlyInputs))
    return std::nullopt;
  const Document& document = node.scope->model->document();
  Lexer lexer(document.TextOf(*node.block));
  int depth = 0;
  bool is_input = false;
  for (Token token = lexer.Next(); token.kind != TokenKind::kEnd;) {
    if (token.kind == TokenKind::kString && is_input) {
      Span span = token.span;  // Adjacent strings are one value.
      while ((token = lexer.Next()).kind == TokenKind::kString) span.end = token.span.end;
      const Offset base = document.SpanOf(*node.block).begin;
      if (inputs_before-- == 0) return Span{base + span.begin, base + span.end};
      continue;
    }
    if (token.kind == TokenKind::kIdentifier) is_input = depth == 1 && lexer.Text(token) == "input";
    if (token.symbol == '{' || token.symbol == '<') ++depth;
    if (token.symbol == '}' || token.symbol == '>') --depth;
    lexer.Read(token);
  }
  return std::nullopt;
}

}  // namespace graphdef
