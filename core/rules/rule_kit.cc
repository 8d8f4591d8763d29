#include "core/rules/rule_kit.h"

namespace graphdef::rules {
namespace {

std::string OutputNames(const Ports& outputs) {
  std::vector<std::string> names;
  for (const ArgRange& arg : outputs.args) names.push_back(Printable(arg.def->name));
  return Joined(names);
}

std::string WhyMalformed(const Source& source, const InputSpelling& input, const Scope& scope) {
  if (input.name.empty()) return "it names no node";
  if (input.is_control) return "a control input names a node, not one of its outputs";
  if (scope.function == nullptr) return "a graph's input is written node, node:1 or ^node";
  if (!input.malformed && source.node != nullptr) {
    return "in a function body, a node's output is written node:output_name:index";
  }
  return "a function body's input is written argument, node:output_name, node:output_name:1 or "
         "^node";
}

}  // namespace

Fix ChangeTo(Span literal, std::string_view text) {
  return {"Change to " + Quoted(text), {{literal, StringLiteral(text)}}};
}

TextEdit SetAttr(RuleContext& context, const Node& node, std::string_view key,
                 std::string_view value) {
  const NodeSyntax& syntax = context.Syntax(node);
  const Field entry = syntax.attr(key);
  if (!entry) return AppendFields(context.document(), syntax.field(), AttrEntryText(key, value));
  const Field holder = entry.Child("value");
  if (!holder) return AppendFields(context.document(), entry, fmt::format("value {{ {} }}", value));
  for (const Field old : holder.children()) return {old.span(), std::string(value)};
  return AppendFields(context.document(), holder, value);
}

TextEdit RemoveColocation(RuleContext& context, const Reference& entry) {
  const NodeSyntax& syntax = context.Syntax(*entry.user);
  const Field field = entry.user->colocation_count == 1 ? syntax.attr("_class") : syntax.Of(entry);
  return RemoveField(context.document(), field);
}

std::string NodeFields(std::string_view name, std::string_view op, std::string_view rest) {
  return fmt::format("name: {} op: {} {}", StringLiteral(name), StringLiteral(op), rest);
}

InputSpelling SpellingOf(const Reference& input) {
  return {input.symbol->name(), input.output_name(), input.index, input.is_control(),
          input.malformed};
}

bool IsExternal(const Scope& scope, std::string_view name, const Options& options) {
  return scope.function == nullptr &&
         std::ranges::any_of(options.externals, [&](const std::string& external) {
           return ParseInput(external, false).name == name;
         });
}

void Suggest(Finding& finding, RuleContext& context, const Scope& scope,
             std::string_view suggestion, std::string_view spelling) {
  if (suggestion.empty()) return;
  finding.message += DidYouMean(suggestion);
  finding.WithFix(ChangeTo(finding.span, spelling));
  if (const Node* node = scope.FindNode(suggestion)) {
    finding.WithNote(context.SpanOf(*node), Quoted(suggestion) + " is defined here");
  }
}

std::string WhyUnresolved(const Source& source, const InputSpelling& input, const Scope& scope) {
  const std::string name = Quoted(input.name);
  if (source.status == Source::kMalformed) return WhyMalformed(source, input, scope);
  if (source.status == Source::kUnknownName) {
    if (scope.function == nullptr) return "no node is named " + name;
    const bool outside = scope.graph->scope.FindNode(input.name) != nullptr;
    return fmt::format(
        "no node or argument of function {} is named {}{}", Quoted(scope.function->name()), name,
        outside ? " (a function cannot see the graph's nodes; pass it as an argument)" : "");
  }
  if (source.node == nullptr) {
    if (source.status == Source::kUnknownOutput)
      return name + " is an argument, which has no named outputs";
    return fmt::format("argument {} has no tensor {}", name, input.index);
  }
  const std::string node = fmt::format("{} ({})", name, Printable(source.node->op()));
  if (source.ports->args.empty())
    return node + " has no outputs, so it can only be a control input";
  if (source.status == Source::kUnknownOutput) {
    return fmt::format("{} has no output named {}; it has {}", node, Quoted(input.output),
                       OutputNames(*source.ports));
  }
  const ArgRange* arg = source.ports->Find(input.output);
  if (scope.function != nullptr && arg != nullptr) {
    return fmt::format(
        "output {} of {} has {}, so no index {}; the index counts from 0 within that output",
        Quoted(input.output), node, Counted(arg->count, "tensor"), input.index);
  }
  return fmt::format("{} has {}, counted from 0, so there is no output {}", node,
                     Counted(source.ports->size(), "output"), std::max(input.index, 0));
}

std::string LikelySpelling(const Source& source, const InputSpelling& input, const Scope& scope) {
  if (source.status == Source::kUnknownName || input.name.empty()) return "";
  if (input.is_control) return ToString({.name = input.name, .is_control = true});
  if (source.node == nullptr) return source.ports != nullptr ? std::string(input.name) : "";
  const Ports& outputs = source.node->type->outputs;
  const bool single = outputs.size() == 1;
  if (scope.function == nullptr) {
    if (outputs.known && outputs.size() == 0)
      return ToString({.name = input.name, .is_control = true});
    return single ? std::string(input.name) : "";
  }
  Speller speller(input.output);
  for (const ArgRange& arg : outputs.args) speller.Consider(arg.def->name);
  // Treat the index as counting across all of the node's outputs, as it does outside functions.
  const int64_t position = single ? 0 : std::max(input.index, 0);
  if (const ArgRange* arg = outputs.ArgAt(position);
      arg != nullptr && (single || input.output.empty())) {
    return ToString({input.name, arg->def->name, static_cast<int32_t>(position - arg->begin)});
  }
  return speller.best().empty() ? "" : ToString({input.name, speller.best(), input.index});
}

const AttrDef* LikelyAttr(const NodeType& type, std::string_view written) {
  if (written.starts_with('_') || type.op->FindAttr(written) != nullptr) return nullptr;
  Speller speller(written);
  for (const AttrDef& attr : type.op->attrs) {
    if (type.FindWritten(attr.name) == nullptr) speller.Consider(attr.name);
  }
  return speller.best().empty() ? nullptr : type.op->FindAttr(speller.best());
}

std::string TypeList(const Ports& ports) {
  constexpr int64_t kShown = 12;
  std::string text = "(";
  for (int64_t i = 0; i < std::min(ports.size(), kShown); ++i) {
    const DataType type = ports.TypeAt(i);
    text.append(i > 0 ? ", " : "")
        .append(type == DataType::kUnknown ? "?" : ShortDataTypeName(type));
  }
  return text + (ports.size() > kShown ? ", ...)" : ")");
}

std::string CyclePath(size_t length, const std::function<std::string(size_t)>& name_at) {
  constexpr size_t kEnds = 6;
  std::string path;
  for (size_t i = 0; i < length; ++i) {
    if (i == kEnds && length > 2 * kEnds + 1) {
      path += fmt::format("({} more) -> ", length - 2 * kEnds);
      i = length - kEnds;
    }
    path.append(Printable(name_at(i))).append(" -> ");
  }
  return path + Printable(name_at(0));
}

}  // namespace graphdef::rules
