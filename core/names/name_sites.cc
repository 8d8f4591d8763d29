#include "core/names/name_sites.h"

#include "core/graph/field_role.h"
#include "core/graph/name_syntax.h"
#include "core/graph/node_syntax.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

const Graph* GraphOf(const Model& model, const Container& container) {
  if (const Scope* scope = model.ScopeOf(container)) return scope->graph;
  if (const MetaGraph* meta_graph = model.MetaGraphOf(container)) return meta_graph->graph;
  return model.meta_graphs().empty() ? model.main_graph() : nullptr;
}

bool MayNameNodesOf(const Scope& scope, const Container& container) {
  const MessageRole role = container.role();
  if (role == MessageRole::kFunction) return scope.model->ScopeOf(container) == &scope;
  return scope.function == nullptr || role == MessageRole::kObjectGraph ||
         role == MessageRole::kDebugInfo;
}

class SiteFinder {
 public:
  SiteFinder(const Graph& graph, const SiteVisitor& visit) : graph_(graph), visit_(visit) {}

  void InNode(const Node& node) const {
    const NodeSyntax syntax(node);
    Whole(syntax.name(), NameKind::kNode, NameSite::kDefinition, *node.scope);
    if (node.type->callee != nullptr) FunctionName(syntax.op(), NameSite::kUse);
    for (const Reference& input : node.inputs()) Input(syntax.Of(input), *node.scope);
    for (const Reference& colocation : node.colocations()) {
      const std::string text = syntax.Of(colocation).String();
      if (!text.starts_with(kColocationPrefix)) continue;
      Emit({NameKind::kNode, NameSite::kUse, node.scope, syntax.Of(colocation), text,
            std::string_view(text).substr(kColocationPrefix.size())});
    }
    if (node.type->has_func_attrs || node.damaged) Anywhere(syntax.tree());
  }

  void InFunction(std::string_view field_name, Field field, const Scope& scope) const {
    if (field_name == "signature") {
      FunctionName(field.Child("name"), NameSite::kDefinition);
      for (const Field arg : field.children("input_arg")) {
        Whole(arg.Child("name"), NameKind::kNode, NameSite::kDefinition, scope);
      }
      for (const Field arg : field.children("output_arg")) {
        Whole(arg.Child("name"), NameKind::kResult, NameSite::kDefinition, scope);
      }
      for (const Field name : field.children("control_output")) {
        Whole(name, NameKind::kControlOutput, NameSite::kDefinition, scope);
      }
    } else if (field_name == "ret") {
      Whole(field.Child("key"), NameKind::kResult, NameSite::kUse, scope);
      Input(field.Child("value"), scope);
    } else if (field_name == "control_ret") {
      Whole(field.Child("key"), NameKind::kControlOutput, NameSite::kUse, scope);
      Whole(field.Child("value"), NameKind::kNode, NameSite::kUse, scope);
    } else if (field_name == "attr") {
      const std::string key = field.Child("key").String();
      if (key == "forward_function_name" || key == "backward_function_name") {
        FunctionName(field.Child("value").Child("s"), NameSite::kUse);
      }
    }
  }

  void InCollection(Field entry) const {
    const SerializedLayout* layout = LayoutOfCollection(entry.Child("key").String());
    for (const Field value : entry.Child("value").Child("bytes_list").children("value")) {
      Serialized(value, layout);
    }
    for (const Field any : entry.Child("value").Child("any_list").children("value")) {
      Serialized(any.Child("value"), LayoutOfAny(any.Child("type_url").String()));
    }
  }

  // A key in the debug info is `node@function`. For a top-level node, nothing follows the `@`.
  void InTraceKey(Field key) const {
    const std::string text = key.String();
    const size_t at = text.find('@');
    const std::string_view node = std::string_view(text).substr(0, at);
    const Scope* scope = &graph_.scope;
    if (at != std::string::npos && at + 1 < text.size()) {
      const std::string_view name = std::string_view(text).substr(at + 1);
      Emit({NameKind::kFunction, NameSite::kLabel, scope, key, text, name});
      const Function* function = graph_.FindFunction(name);
      if (function == nullptr) return;
      scope = &function->scope;
    }
    Emit({NameKind::kNode, NameSite::kLabel, scope, key, text, node});
  }

  void Anywhere(const Tree& tree) const {
    for (uint32_t index = 1; index < tree.records.size(); ++index) {
      const Field field(&tree, index);
      if (field.kind() != ValueKind::kString || field.parent().message() == nullptr) continue;
      const FieldRole role = RoleOf(field.info());
      if (role == FieldRole::kFunctionReference) {
        FunctionName(field, NameSite::kUse);
      } else if (role == FieldRole::kFunctionLabel) {
        FunctionName(field, NameSite::kLabel);
      } else if (IsEndpoint(role)) {
        Input(field, graph_.scope);
      } else if (field.parent().message()->name == "CapturedTensor" && field.name() == "name") {
        CapturedTensor(field);
      }
    }
  }

 private:
  void Emit(const NameSite& site) const {
    if (site.field.kind() == ValueKind::kString && !site.name.empty()) visit_(site);
  }

  void Whole(Field field, NameKind kind, NameSite::Role role, const Scope& scope) const {
    const std::string text = field.String();
    Emit({kind, role, &scope, field, text, text});
  }

  void FunctionName(Field field, NameSite::Role role) const {
    Whole(field, NameKind::kFunction, role, graph_.scope);
  }

  void Input(Field field, const Scope& scope) const {
    const std::string text = field.String();
    const InputSpelling input = ParseInput(text, scope.function != nullptr);
    Emit({NameKind::kNode, NameSite::kUse, &scope, field, text, input.name});
    const Node* node = input.output.empty() ? nullptr : scope.FindNode(input.name);
    if (node != nullptr && node->type->callee != nullptr) {
      Emit({NameKind::kResult, NameSite::kUse, &node->type->callee->scope, field, text,
            input.output});
    }
  }

  void CapturedTensor(Field name) const {
    const Function* function =
        graph_.FindFunction(name.parent().Child("concrete_function").String());
    if (function == nullptr) return;
    const std::string text = name.String();
    Emit({NameKind::kNode, NameSite::kUse, &function->scope, name, text,
          ParseInput(text, false).name});
  }

  void Serialized(Field field, const SerializedLayout* layout) const {
    const std::string bytes = field.String();
    const auto endpoints = layout != nullptr ? ReadEndpoints(*layout, bytes) : std::nullopt;
    if (!endpoints) {
      Emit({NameKind::kNode, NameSite::kOpaque, &graph_.scope, field, bytes, bytes});
      return;
    }
    for (const SerializedEndpoint& endpoint : *endpoints) {
      Emit({NameKind::kNode, NameSite::kUse, &graph_.scope, field, endpoint.text,
            ParseInput(endpoint.text, false).name, layout});
    }
  }

  const Graph& graph_;
  const SiteVisitor& visit_;
};

}  // namespace

Span NameSite::span() const {
  const Span literal = field.value_span();
  if (serialized != nullptr || !field.record().plain) return literal;
  const auto begin = static_cast<Offset>(literal.begin + 1 + (name.data() - text.data()));
  return {begin, static_cast<Offset>(begin + name.size())};
}

std::string NameSite::WithName(std::string_view new_name) const {
  return std::string(text).replace(name.data() - text.data(), name.size(), new_name);
}

void ForEachSite(const Model& model, const Block& block, const SiteVisitor& visit) {
  if (const Node* node = model.NodeOf(block)) {
    SiteFinder(*node->scope->graph, visit).InNode(*node);
    return;
  }
  if (block.role != BlockRole::kField || block.field() == nullptr) return;
  const Container& owner = block.owner();
  const Graph* graph = GraphOf(model, owner);
  if (graph == nullptr) return;

  const SiteFinder finder(*graph, visit);
  const Tree tree = model.document().Parse(block);
  const std::string_view field_name = block.field()->name;
  if (owner.role() == MessageRole::kFunction) {
    finder.InFunction(field_name, tree.field(), *model.ScopeOf(owner));
  } else if (field_name == "collection_def") {
    finder.InCollection(tree.field());
  } else if (field_name == "traces" || field_name == "name_to_trace_id") {
    finder.InTraceKey(tree.field().Child("key"));
  }
  finder.Anywhere(tree);
}

std::vector<const Block*> OtherBlocksOf(const Graph& graph, const Scope* scope) {
  const Model& model = *graph.scope.model;
  std::vector<const Block*> blocks;
  for (const Container* container : model.containers()) {
    if (GraphOf(model, *container) != &graph) continue;
    if (scope != nullptr && !MayNameNodesOf(*scope, *container)) continue;
    // A captured tensor is the only saved object that can name a node in a function body. Searching
    // the text for one is faster than parsing every object.
    const bool only_captures = scope != nullptr && scope->function != nullptr &&
                               container->role() == MessageRole::kObjectGraph;
    for (const Block* block : model.FieldsOf(*container)) {
      if (block->role != BlockRole::kField || block->field() == nullptr) continue;
      const std::string_view text = model.document().TextOf(*block);
      if (only_captures && text.find("captured_tensor") == std::string_view::npos) continue;
      blocks.push_back(block);
    }
  }
  return blocks;
}

std::vector<const Scope*> ScopesOf(const Graph& graph) {
  std::vector<const Scope*> scopes = {&graph.scope};
  for (const Function* function : graph.functions) scopes.push_back(&function->scope);
  return scopes;
}

std::string DescribeBlock(const Model& model, const Block& block) {
  const Scope* scope = model.ScopeOf(block.owner());
  const std::string suffix = scope != nullptr && scope->function != nullptr
                                 ? " of function " + Quoted(scope->function->name())
                                 : "";
  if (const Node* node = model.NodeOf(block)) return "node " + Quoted(node->name()) + suffix;
  if (block.owner().role() == MessageRole::kObjectGraph) return "the object graph";
  const Tree tree = model.document().Parse(block);
  const Field key = tree.field().Child("key");
  return block.field()->name + (key ? " " + Quoted(key.String()) : "") + suffix;
}

}  // namespace graphdef
