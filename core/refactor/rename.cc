#include "core/refactor/rename.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "core/graph/fetches.h"
#include "core/graph/name_syntax.h"
#include "core/names/lookup.h"
#include "core/syntax/lexer.h"
#include "core/syntax/literal.h"
#include "core/text/quote.h"

namespace graphdef::refactor {
namespace {

// Renames a set of names that have the same kind and scope, and that all start with `prefix`.
class Renamer {
 public:
  Renamer(NameKind kind, const Scope& scope, std::string_view prefix)
      : kind_(kind),
        prefix_(prefix),
        scope_(scope),
        model_(*scope.model),
        edits_(model_.document()) {}

  void Add(std::string_view name, std::string new_name) { names_[name] = std::move(new_name); }
  const std::string* NewName(std::string_view name) const {
    const auto found = names_.find(name);
    return found != names_.end() ? &found->second : nullptr;
  }

  EditSet& Run(const std::vector<const Block*>& blocks) {
    for (const Block* block : model_.document().blocks()) {
      if (block->damaged) RefuseHiddenNames(*block);
    }
    for (const Block* block : blocks) {
      ForEachSite(model_, *block, [&](const NameSite& site) { Visit(*block, site); });
    }
    return edits_;
  }

  // Warns if a variable is renamed. The graph's existing saver stores checkpoint keys as constants
  // and keeps working, but a new Saver derives its keys from the node names.
  std::vector<std::string> Notes() const {
    const auto is_variable = [&](const auto& entry) {
      const Node* node = scope_.FindNode(entry.first);
      return node != nullptr && IsVariableOp(node->op());
    };
    if (kind_ != NameKind::kNode || scope_.function != nullptr ||
        std::ranges::none_of(names_, is_variable)) {
      return {};
    }
    return {
        "existing checkpoints keep the old variable names, so a new Saver needs a var_list that "
        "maps the old names to the variables"};
  }

 private:
  void Visit(const Block& block, const NameSite& site) {
    if (site.kind != kind_ || site.scope != &scope_) return;
    if (site.role == NameSite::kOpaque) return RefuseOpaque(block, site.text);
    const std::string* new_name = NewName(site.name);
    if (new_name == nullptr) return;
    if (site.serialized != nullptr) return RewriteSerialized(site);
    const bool whole = site.span() == site.field.value_span();
    edits_.Replace(site.span(), whole ? StringLiteral(site.WithName(*new_name)) : *new_name);
  }

  void RewriteSerialized(const NameSite& site) {
    if (site.span() == last_serialized_) return;
    last_serialized_ = site.span();
    const auto rename = [&](std::string& endpoint) {
      const std::string_view name = ParseInput(endpoint, false).name;
      if (const std::string* new_name = NewName(name)) {
        endpoint.replace(name.data() - endpoint.data(), name.size(), *new_name);
      }
    };
    const std::string bytes = site.field.String();
    edits_.SetString(site.field, RewriteEndpoints(*site.serialized, bytes, rename).value_or(bytes));
  }

  std::string_view NameIn(std::string_view bytes) const {
    return FindHeldName(bytes, prefix_,
                        [&](std::string_view name) { return names_.contains(name); });
  }

  void RefuseOpaque(const Block& block, std::string_view bytes) const {
    if (const std::string_view name = NameIn(bytes); !name.empty()) {
      throw Refusal(fmt::format(
          "{} holds {} in bytes of an unknown format, which cannot be rewritten; remove or edit "
          "that entry first",
          DescribeBlock(model_, block), Quoted(name)));
    }
  }

  // Refuses the rename if a block with a syntax error has an old name in a string that the parser
  // could not assign to a field.
  void RefuseHiddenNames(const Block& block) const {
    const Document& document = model_.document();
    if (kind_ == NameKind::kNode && model_.ScopeOf(*block.after) != &scope_ &&
        (scope_.function != nullptr || model_.ScopeOf(*block.after) != nullptr)) {
      return;
    }
    const Tree tree = document.Parse(block);
    const Offset base = document.SpanOf(block).begin;
    std::vector<Span> understood;  // string values of known fields, sorted, relative to `base`
    for (const FieldRecord& field : tree.records) {
      if (field.info != nullptr && field.kind == ValueKind::kString) {
        understood.push_back(field.value);
      }
    }
    Lexer lexer(document.TextOf(block));
    for (Token token = lexer.Next(); token.kind != TokenKind::kEnd; token = lexer.Next()) {
      if (token.kind != TokenKind::kString) continue;
      const auto value = std::ranges::upper_bound(understood, token.span.begin, {}, &Span::end);
      if (!token.faulty && value != understood.end() && value->begin <= token.span.begin) continue;
      const std::string text = DecodeString(lexer.Text(token));
      if (const std::string_view name = NameIn(text); !name.empty()) {
        throw Refusal(
            fmt::format("line {} has a syntax error and mentions {}; fix the syntax error first",
                        LineOf(document, base + token.span.begin), Quoted(name)));
      }
    }
  }

  NameKind kind_;
  std::string_view prefix_;
  const Scope& scope_;
  const Model& model_;
  EditSet edits_;
  std::unordered_map<std::string_view, std::string> names_;
  Span last_serialized_;
};

size_t CountDefinitions(NameKind kind, const Scope& scope, std::string_view name) {
  if (kind == NameKind::kFunction) {
    return std::ranges::count(scope.graph->functions, name, &Function::name);
  }
  if (kind == NameKind::kResult) {
    return std::ranges::count(scope.function->signature.outputs, name, &ArgDef::name);
  }
  const Symbol* symbol = scope.FindSymbol(name);
  if (symbol == nullptr) return 0;
  const auto duplicates = scope.duplicates.find(symbol);
  const size_t nodes = duplicates != scope.duplicates.end()
                           ? duplicates->second.size()
                           : static_cast<size_t>(symbol->node != nullptr);
  return nodes + (symbol->argument >= 0 ? 1 : 0);
}

void RequireValid(NameKind kind, const Scope& scope, std::string_view old_name,
                  std::string_view name) {
  if (!IsValidNodeName(name)) {
    throw Refusal(
        fmt::format("{} is not a valid name: it must start with a letter, a digit or \".\", and "
                    "may then also contain \"_\", \"-\" or \"/\"",
                    Quoted(name)));
  }
  if (kind == NameKind::kNode && scope.function == nullptr && name.starts_with('_') &&
      !old_name.starts_with('_')) {
    throw Refusal(Quoted(name) + " starts with \"_\", which TensorFlow's importer refuses");
  }
}

void RequireFree(NameKind kind, const Scope& scope, std::string_view name) {
  if (CountDefinitions(kind, scope, name) > 0) {
    throw Refusal(fmt::format("the name {} is taken", Quoted(name)));
  }
  if (kind == NameKind::kFunction && scope.model->ops().Find(name) != nullptr) {
    throw Refusal(fmt::format("the name {} is taken by an op", Quoted(name)));
  }
}

bool IsUnder(std::string_view name, std::string_view name_scope) {
  return name.starts_with(name_scope) && name.substr(name_scope.size()).starts_with('/');
}

std::string_view WithoutSlash(std::string_view name_scope) {
  return name_scope.ends_with('/') ? name_scope.substr(0, name_scope.size() - 1) : name_scope;
}

}  // namespace

void RequireRenamable(const ScopedName& name) {
  const size_t definitions = CountDefinitions(name.kind, *name.scope, name.text);
  if (definitions > 1) {
    throw Refusal(fmt::format("{} is defined {} times, so its uses are ambiguous",
                              Quoted(name.text), definitions));
  }
  if (definitions == 1) return;
  if (name.kind == NameKind::kNode) throw NoSuchNode(*name.scope, name.text);
  if (name.kind == NameKind::kFunction) FunctionNamed(*name.scope->graph, name.text);
  throw InputError(fmt::format("the function has no output named {}", Quoted(name.text)));
}

Refactoring Rename(const Analysis& analysis, const ScopedName& name, std::string_view new_name) {
  RequireRenamable(name);
  if (new_name == name.text) return {};
  RequireValid(name.kind, *name.scope, name.text, new_name);
  RequireFree(name.kind, *name.scope, new_name);
  Renamer renamer(name.kind, *name.scope, name.text);
  renamer.Add(name.text, std::string(new_name));
  return Checked(analysis, renamer.Run(BlocksThatMayName(name)), renamer.Notes());
}

Refactoring RenameScope(const Analysis& analysis, const Scope& scope, std::string_view from,
                        std::string_view to) {
  from = WithoutSlash(from);
  to = WithoutSlash(to);
  if (!IsNameScope(scope, from)) {
    throw InputError(fmt::format("no node is in the name scope {}", Quoted(from)));
  }
  if (from == to) return {};

  Renamer renamer(NameKind::kNode, scope, from);
  std::vector<const Block*> blocks = OtherBlocksOf(*scope.graph, &scope);
  for (const Node* node : scope.nodes) {
    blocks.push_back(node->block);
    const std::string_view name = node->name();
    if (IsUnder(name, from) || (name == from && !to.empty())) {
      renamer.Add(name, std::string(to).append(name.substr(from.size() + (to.empty() ? 1 : 0))));
    }
  }
  for (const Node* node : scope.nodes) {
    const std::string* new_name = renamer.NewName(node->name());
    if (new_name == nullptr) continue;
    RequireValid(NameKind::kNode, scope, node->name(), *new_name);
    if (renamer.NewName(*new_name) == nullptr) RequireFree(NameKind::kNode, scope, *new_name);
  }
  return Checked(analysis, renamer.Run(blocks), renamer.Notes());
}

void RenameOutsideNodes(const Scope& scope, const std::map<std::string_view, std::string>& names,
                        EditSet& edits) {
  Renamer renamer(NameKind::kNode, scope, "");
  for (const auto& [name, new_name] : names) renamer.Add(name, new_name);
  for (TextEdit& edit : renamer.Run(OtherBlocksOf(*scope.graph, &scope)).Finish()) {
    edits.Add(std::move(edit));
  }
}

bool IsNameScope(const Scope& scope, std::string_view name) {
  return std::ranges::any_of(
      scope.nodes, [&](const Node* node) { return IsUnder(node->name(), WithoutSlash(name)); });
}

}  // namespace graphdef::refactor
