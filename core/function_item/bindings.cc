#include "core/function_item/bindings.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/schema/schema.h"
#include "core/support/input_error.h"
#include "core/syntax/lexer.h"
#include "core/syntax/parser.h"
#include "core/text/quote.h"
#include "core/text/spelling.h"

namespace graphdef {
namespace {

AttrKind KindOfLiteral(std::string_view value) {
  Lexer lexer(value);
  Token token = lexer.Next();
  while (token.kind == TokenKind::kSymbol) token = lexer.Next();
  if (token.kind == TokenKind::kInteger) return AttrKind::kInt;
  if (token.kind == TokenKind::kFloat) return AttrKind::kFloat;
  if (token.kind == TokenKind::kString) return AttrKind::kString;
  const std::string_view word = lexer.Text(token);
  return word == "true" || word == "false" ? AttrKind::kBool : AttrKind::kType;
}

std::string AttrValueFields(std::string_view value, const AttrDef* declared) {
  if (value.starts_with('{') && value.ends_with('}')) {
    return std::string(value.substr(1, value.size() - 2));
  }
  const bool has_kind = declared != nullptr && declared->kind != AttrKind::kNone;
  const AttrKind kind = has_kind ? declared->kind : KindOfLiteral(value);
  if (value.starts_with('[')) return fmt::format("list {{ {}: {} }}", AttrKindField(kind), value);
  // The shell removes quotes, so the value of a string attr may arrive without them.
  if (kind == AttrKind::kString && KindOfLiteral(value) != kind) {
    return "s: " + StringLiteral(value);
  }
  return fmt::format("{}: {}", AttrKindField(kind), value);
}

void AddPlaceholders(const AttrValue& value, std::set<std::string_view>& names) {
  names.insert(value.placeholder());
  for (const FuncValue& func : value.funcs()) {
    for (const Attr& attr : func.attrs) AddPlaceholders(attr.value, names);
  }
}

}  // namespace

std::vector<Attr> ParseBindings(const Function& function, std::span<const std::string> bindings,
                                Arena& arena) {
  std::vector<std::string_view> known = AttrsInUse(function);
  for (const AttrDef& attr : function.signature.attrs) known.push_back(attr.name);

  std::vector<Attr> attrs;
  for (const std::string_view binding : bindings) {
    const size_t equals = binding.find('=');
    if (equals == std::string_view::npos) {
      throw InputError(fmt::format("{} is not NAME=VALUE, as in T=DT_FLOAT", Quoted(binding)));
    }
    const std::string_view name = arena.Copy(binding.substr(0, equals));
    if (std::ranges::count(known, name) == 0) {
      Speller speller(name);
      for (const std::string_view candidate : known) speller.Consider(candidate);
      throw InputError(fmt::format("function {} has no attr {}{}", Quoted(function.name()),
                                   Quoted(name), DidYouMean(speller.best())));
    }
    const AttrDef* declared = function.signature.FindAttr(name);
    const std::string fields = AttrValueFields(binding.substr(equals + 1), declared);
    const Tree tree = ParseMessage(arena.Copy(fields), FindMessage("AttrValue"));
    if (!tree.problems.empty()) {
      throw InputError(fmt::format("{}: {}", Quoted(binding), tree.problems.front().message));
    }
    const AttrValue value = DecodeAttrValue(tree.root(), arena);
    if (declared != nullptr && !declared->Accepts(value)) {
      throw InputError(
          fmt::format("{}: the attr is of type {}", Quoted(binding), Printable(declared->type)));
    }
    std::erase_if(attrs, [&](const Attr& earlier) { return earlier.name == name; });
    attrs.push_back({name, value});
  }
  return attrs;
}

std::vector<std::string_view> AttrsInUse(const Function& function) {
  std::set<std::string_view> names;
  for (const auto args : {function.signature.inputs, function.signature.outputs}) {
    for (const ArgDef& arg : args) {
      names.insert({arg.number_attr, arg.type_list_attr});
      if (arg.type == DataType::kUnknown) names.insert(arg.type_attr);
    }
  }
  for (const Node* node : function.scope.nodes) {
    if (!node->type->has_placeholders) continue;
    for (const Attr* attr : node->type->attrs) AddPlaceholders(attr->value, names);
  }
  names.erase("");
  return {names.begin(), names.end()};
}

}  // namespace graphdef
