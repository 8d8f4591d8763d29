#include "core/names/name_at.h"

#include "core/graph/edges.h"
#include "core/graph/name_syntax.h"
#include "core/graph/node_syntax.h"
#include "core/names/field_role.h"
#include "core/names/name_sites.h"

namespace graphdef {
namespace {

NameUse UseOf(NameUse::Kind kind, Field string, std::string_view name, const Scope& scope) {
  return {.kind = kind,
          .name = std::string(name),
          .literal = string.value_span(),
          .scope = &scope,
          .function = scope.function};
}

NameUse FunctionUse(Field string, std::string_view name, const Graph& graph) {
  NameUse use = UseOf(NameUse::kFunction, string, name, graph.scope);
  use.function = graph.FindFunction(name);
  return use;
}

// A use of a node or of an input argument.
NameUse SymbolUse(Field string, std::string_view name, const Scope& scope) {
  NameUse use = UseOf(NameUse::kNode, string, name, scope);
  const Symbol* symbol = scope.FindSymbol(name);
  if (symbol != nullptr && symbol->argument >= 0) {
    use.kind = NameUse::kArgument;
    use.index = symbol->argument;
  } else if (symbol != nullptr) {
    use.node = symbol->node;
  }
  return use;
}

int64_t PortOf(const Source& source) {
  return source.found() && source.count == 1 ? source.first : -1;
}

NameUse TensorUse(Field string, std::string_view text, const Scope& scope) {
  const InputSpelling spelling = ParseInput(text, scope.function != nullptr);
  NameUse use = SymbolUse(string, spelling.name, scope);
  if (!spelling.is_control) use.port = PortOf(Resolve(scope, spelling));
  return use;
}

std::optional<NameUse> NameInNode(const Node& node, Offset offset) {
  const NodeSyntax syntax(node);
  const Field string = ValueAt(syntax.tree(), offset, ValueKind::kString);
  if (!string) return std::nullopt;
  const Scope& scope = *node.scope;
  if (string == syntax.name()) {
    NameUse use = UseOf(NameUse::kNode, string, node.name(), scope);
    use.is_definition = true;
    use.node = &node;
    return use;
  }
  if (const Reference* reference = syntax.ReferenceOf(string)) {
    NameUse use = SymbolUse(string, reference->symbol->name(), scope);
    if (reference->is_data()) use.port = PortOf(Resolve(*reference));
    return use;
  }
  if ((string == syntax.op() && node.type->callee != nullptr) ||
      RoleOf(string.info()) == FieldRole::kFunctionReference) {
    return FunctionUse(string, string.String(), *scope.graph);
  }
  return std::nullopt;
}

// The strings that define the names of one kind, in the order of the signature's list.
std::vector<Field> DeclaredNames(Field signature, NameUse::Kind kind) {
  if (kind == NameUse::kFunction) return {signature.Child("name")};
  std::vector<Field> names;
  if (kind == NameUse::kControlOutput) {
    for (const Field name : signature.children("control_output")) names.push_back(name);
    return names;
  }
  for (const Field arg :
       signature.children(kind == NameUse::kResult ? "output_arg" : "input_arg")) {
    names.push_back(arg.Child("name"));
  }
  return names;
}

std::optional<NameUse> NameInSignature(Field signature, Field string, const Scope& scope) {
  for (const NameUse::Kind kind :
       {NameUse::kFunction, NameUse::kArgument, NameUse::kResult, NameUse::kControlOutput}) {
    const std::vector<Field> names = DeclaredNames(signature, kind);
    for (size_t index = 0; index < names.size(); ++index) {
      if (names[index] != string) continue;
      NameUse use = UseOf(kind, string, string.String(), scope);
      use.is_definition = true;
      if (kind == NameUse::kFunction) {
        use.scope = &scope.graph->scope;
      } else {
        use.index = static_cast<int32_t>(index);
      }
      return use;
    }
  }
  return std::nullopt;
}

NameUse ReturnKeyUse(Field key, bool is_control, const Scope& scope) {
  NameUse use =
      UseOf(is_control ? NameUse::kControlOutput : NameUse::kResult, key, key.String(), scope);
  const OpDef& signature = scope.function->signature;
  const size_t count = is_control ? signature.control_outputs.size() : signature.outputs.size();
  for (size_t index = 0; index < count && use.index < 0; ++index) {
    if (use.name ==
        (is_control ? signature.control_outputs[index] : signature.outputs[index].name)) {
      use.index = static_cast<int32_t>(index);
    }
  }
  return use;
}

std::optional<NameUse> NameInFunction(Field field, Field string, const Scope& scope) {
  if (field.name() == "signature") return NameInSignature(field, string, scope);
  const bool is_control = field.name() == "control_ret";
  if (!is_control && field.name() != "ret") return std::nullopt;
  if (string.name() == "key") return ReturnKeyUse(string, is_control, scope);
  if (string.name() != "value") return std::nullopt;
  const std::string value = string.String();
  return is_control ? SymbolUse(string, value, scope) : TensorUse(string, value, scope);
}

NameUse UseAt(const NameSite& site) {
  if (site.kind == NameKind::kFunction) {
    return FunctionUse(site.field, site.name, *site.scope->graph);
  }
  const bool is_endpoint = site.role == NameSite::kUse && site.scope->function == nullptr;
  return is_endpoint ? TensorUse(site.field, site.text, *site.scope)
                     : SymbolUse(site.field, site.name, *site.scope);
}

// A string with several names gives the one under the cursor, or else its first.
std::optional<NameUse> NameElsewhere(const Model& model, const Block& block, Offset offset) {
  std::optional<NameUse> found;
  ForEachSite(model, block, [&](const NameSite& site) {
    if (site.role == NameSite::kOpaque || !site.field.value_span().Touches(offset)) return;
    if (!found || (site.serialized == nullptr && site.span().Touches(offset))) found = UseAt(site);
  });
  return found;
}

}  // namespace

Field ValueAt(const Tree& tree, Offset offset, ValueKind kind) {
  const Field field = tree.FieldAt(offset);
  return field.kind() == kind && field.value_span().Touches(offset) ? field : Field();
}

std::optional<NameUse> NameAt(const Model& model, Offset offset) {
  const Block& block = model.document().BlockAt(offset);
  if (const Node* node = model.NodeOf(block)) return NameInNode(*node, offset);
  if (block.role != BlockRole::kField || block.field() == nullptr) return std::nullopt;

  const Tree tree = model.document().Parse(block);
  const Field string = ValueAt(tree, offset, ValueKind::kString);
  if (!string) return std::nullopt;
  const Scope* scope = model.ScopeOf(block.owner());
  if (scope != nullptr && scope->function != nullptr) {
    if (std::optional<NameUse> use = NameInFunction(tree.field(), string, *scope)) return use;
  }
  return NameElsewhere(model, block, offset);
}

std::optional<Span> DefinitionOf(const NameUse& use) {
  if (use.is_definition) return use.literal;
  if (use.kind == NameUse::kNode) {
    if (use.node == nullptr) return std::nullopt;
    return NodeSyntax(*use.node).anchor();
  }
  if (use.function == nullptr || use.function->signature_block == nullptr) return std::nullopt;
  const Tree tree = use.scope->model->document().Parse(*use.function->signature_block);
  for (const Field name : DeclaredNames(tree.field(), use.kind)) {
    if (name && name.String() == use.name) return name.value_span();
  }
  return std::nullopt;
}

}  // namespace graphdef
