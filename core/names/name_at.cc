#include "core/names/name_at.h"

#include <string>
#include <utility>

#include "core/graph/edges.h"
#include "core/graph/name_syntax.h"
#include "core/graph/node_syntax.h"

namespace graphdef {
namespace {

struct Declared {
  int32_t index = -1;
  std::optional<Span> literal;
};

// Finds where the signature of `use.function` declares the name. Among duplicate declarations, a
// definition finds itself and a use finds the first.
Declared FindInSignature(const NameUse& use) {
  if (use.function == nullptr || use.function->signature_block == nullptr) return {};
  const Tree tree = use.name.scope->model->document().Parse(*use.function->signature_block);
  const NameKind kind = use.name.kind;
  if (kind == NameKind::kFunction) return {.literal = tree.field().Child("name").value_span()};
  const char* list = kind == NameKind::kNode     ? "input_arg"
                     : kind == NameKind::kResult ? "output_arg"
                                                 : "control_output";
  int32_t index = 0;
  for (const Field item : tree.field().children(list)) {
    const Field name = kind == NameKind::kControlOutput ? item : item.Child("name");
    if (use.is_definition ? name.value_span() == use.literal : name.String() == use.name.text) {
      return {index, name.value_span()};
    }
    ++index;
  }
  return {};
}

// Returns the flat index of the one output of `node` that `text` names, or -1 if it names none.
int64_t PortNamed(const Node& node, std::string_view text) {
  const InputSpelling spelling = ParseInput(text, node.scope->function != nullptr);
  const Source source = Resolve(*node.scope, spelling);
  return !spelling.is_control && source.found() && source.count == 1 ? source.first : -1;
}

NameUse UseAt(const NameSite& site, const Block& block) {
  const Scope& scope = *site.scope;
  NameUse use{.name = {site.kind, &scope, std::string(site.name)},
              .span = site.span(),
              .literal = site.field.value_span(),
              .is_definition = site.role == NameSite::kDefinition,
              .is_serialized = site.serialized != nullptr,
              .function = scope.function};
  // A definition is resolved by its block, because a lookup by name finds only the first duplicate.
  if (site.kind == NameKind::kFunction) {
    use.function = use.is_definition ? scope.model->ScopeOf(block.owner())->function
                                     : scope.graph->FindFunction(site.name);
  } else if (site.kind == NameKind::kNode && use.is_definition) {
    use.node = scope.model->NodeOf(block);
  } else if (site.kind == NameKind::kNode) {
    const Symbol* symbol = scope.FindSymbol(site.name);
    if (symbol != nullptr && symbol->argument < 0) use.node = symbol->node;
  }
  if (use.node == nullptr) {
    use.index = FindInSignature(use).index;
  } else if (site.role == NameSite::kUse) {
    use.port = PortNamed(*use.node, site.text);
  }
  return use;
}

}  // namespace

Field ValueAt(const Tree& tree, Offset offset, ValueKind kind) {
  const Field field = tree.FieldAt(offset);
  return field.kind() == kind && field.value_span().Touches(offset) ? field : Field();
}

std::optional<NameUse> NameAt(const Model& model, Offset offset) {
  const Block& block = model.document().BlockAt(offset);
  std::optional<NameUse> found;
  ForEachSite(model, block, [&](const NameSite& site) {
    if (site.role == NameSite::kOpaque || !site.field.value_span().Touches(offset)) return;
    if (found && (found->span.Touches(offset) || !site.span().Touches(offset))) return;
    NameUse use = UseAt(site, block);
    if (found && site.kind == NameKind::kResult) {
      use.node = found->node;
      use.port = found->port;
    }
    found = std::move(use);
  });
  return found;
}

std::optional<Span> DefinitionOf(const NameUse& use) {
  if (use.is_definition) return use.literal;
  if (use.node != nullptr) return NodeSyntax(*use.node).anchor();
  return FindInSignature(use).literal;
}

}  // namespace graphdef
