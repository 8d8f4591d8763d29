#include "core/graph/parts.h"

#include <algorithm>
#include <utility>

#include "core/graph/ports.h"

namespace graphdef {
namespace {

bool IsListed(const Block& block) {
  return block.role == BlockRole::kField ||
         (block.role == BlockRole::kOpener && !block.after->is_list());
}

bool IsHeader(const Block& block) {
  const FieldInfo* field = block.field();
  return field != nullptr && (field->name == "signature" || field->name == "versions" ||
                              field->name == "meta_info_def");
}

}  // namespace

DecodedSignature::DecodedSignature(const Tree& tree)
    : def(DecodeOpDef(tree.field(), *arena)), damaged(tree.damaged) {}

bool IsSignature(const Block& block) {
  return block.role == BlockRole::kField && block.owner().role() == MessageRole::kFunction &&
         IsHeader(block);
}

Part& Parts::Of(const Container& container) {
  if (&container == last_container_) return *last_part_;
  const auto [it, is_new] = parts_.try_emplace(&container);
  Part& part = it->second;
  if (is_new) {
    const bool is_root = container.outer() == nullptr;
    if (!is_root) {
      const Part& outer = Of(container.outer()->holder());
      part.scope = outer.scope;
      part.meta_graph = outer.meta_graph;
    }
    const auto start_scope = [&](Scope& scope, Graph& graph, Function* function) {
      scope = {.model = &model_, .container = &container, .graph = &graph, .function = function};
      scope.names_version = scope.edges_version = nodes_.NextVersion();
      part.scope = &scope;
    };
    const MessageRole role = container.role();
    if (role == MessageRole::kMetaGraph) {
      part.own_meta_graph = std::make_unique<MetaGraph>();
      part.meta_graph = part.own_meta_graph.get();
      part.meta_graph->container = &container;
    }
    if (role == MessageRole::kGraph ||
        (is_root && (role == MessageRole::kLibrary || role == MessageRole::kFunction))) {
      part.own_graph = std::make_unique<Graph>();
      part.own_graph->meta_graph = part.meta_graph;
      start_scope(part.own_graph->scope, *part.own_graph, nullptr);
    }
    if (role == MessageRole::kFunction) {
      part.own_function = std::make_unique<Function>();
      start_scope(part.own_function->scope, *part.scope->graph, part.own_function.get());
    }
  }
  last_container_ = &container;
  last_part_ = &part;
  return part;
}

bool Parts::AddField(const Block& block) {
  if (!IsListed(block)) return false;
  Part& part = Of(block.owner());
  part.fields.insert(
      std::partition_point(part.fields.begin(), part.fields.end(),
                           [&](const Block* field) { return field->index < block.index; }),
      &block);
  part.header_is_stale |= IsHeader(block);
  if (block.role != BlockRole::kOpener) return IsHeader(block);
  const bool is_new = !Has(*block.after);
  Of(*block.after);
  return is_new;
}

bool Parts::RemoveField(const Block& block) {
  if (!IsListed(block)) return false;
  Part& part = Of(block.owner());
  std::erase(part.fields, &block);
  part.header_is_stale |= IsHeader(block);
  return IsHeader(block);
}

void Parts::Remove(const Container& container) {
  parts_.erase(&container);
  last_container_ = nullptr;
}

void Parts::AddSignature(const Block& block, DecodedSignature signature) {
  AddField(block);
  Part& part = Of(block.owner());
  if (FirstField(part, "signature") != &block) return;
  SetSignature(*part.own_function, &block, std::move(signature));
  part.header_is_stale = false;
}

void Parts::Refresh() {
  containers.clear();
  graphs.clear();
  meta_graphs.clear();
  List(document_.root());
}

// The recursion is shallow, because the schema limits how deeply containers can nest.
void Parts::List(const Container& container) {
  Part& part = Of(container);
  containers.push_back(&container);
  if (MetaGraph* meta_graph = part.own_meta_graph.get()) {
    meta_graphs.push_back(meta_graph);
    meta_graph->graph = nullptr;
    meta_graph->object_graph = nullptr;
    if (part.header_is_stale) ReadMetaInfo(*meta_graph, FirstField(part, "meta_info_def"));
  }
  if (Graph* graph = part.own_graph.get()) {
    graphs.push_back(graph);
    if (part.meta_graph != nullptr && part.meta_graph->graph == nullptr)
      part.meta_graph->graph = graph;
    graph->libraries.clear();
    graph->functions.clear();
    graph->functions_by_name.clear();
    graph->versions_block = FirstField(part, "versions");
    const Tree versions =
        graph->versions_block != nullptr ? document_.Parse(*graph->versions_block) : Tree();
    graph->producer = versions.field().Child("producer").Int();
  }
  if (Function* function = part.own_function.get()) {
    if (part.header_is_stale) {
      const Block* block = FirstField(part, "signature");
      SetSignature(*function, block,
                   DecodedSignature(block != nullptr ? document_.Parse(*block) : Tree()));
    }
    part.scope->graph->functions.push_back(function);
    if (!function->name().empty())
      part.scope->graph->functions_by_name.emplace(function->name(), function);
  }
  if (container.role() == MessageRole::kLibrary) part.scope->graph->libraries.push_back(&container);
  if (container.role() == MessageRole::kObjectGraph) part.meta_graph->object_graph = &container;
  part.header_is_stale = false;
  for (const Block* field : part.fields) {
    if (field->role == BlockRole::kOpener) List(*field->after);
  }
}

const Block* Parts::FirstField(const Part& part, std::string_view name) const {
  for (const Block* block : part.fields) {
    if (block->field() != nullptr && block->field()->name == name) return block;
  }
  return nullptr;
}

void Parts::SetSignature(Function& function, const Block* block, DecodedSignature decoded) {
  Scope& scope = function.scope;
  for (const ArgDef& arg : function.signature.inputs)
    nodes_.Intern(scope, HashedName(arg.name)).argument = -1;
  function.signature_arena = std::move(decoded.arena);
  Arena& arena = *function.signature_arena;
  const OpDef& signature = function.signature = decoded.def;
  function.signature_block = block;
  function.signature_damaged = decoded.damaged;
  const AttrLookup unbound = [](std::string_view) { return nullptr; };
  function.arguments = ExpandArgs(signature, signature.inputs, unbound, arena);
  function.results = ExpandArgs(signature, signature.outputs, unbound, arena);
  for (size_t i = signature.inputs.size(); i-- > 0;) {
    nodes_.Intern(scope, HashedName(signature.inputs[i].name)).argument = static_cast<int32_t>(i);
  }
  scope.names_version = scope.edges_version = nodes_.NextVersion();
  for (const Node* node : scope.nodes) nodes_.NoteChanged(*node);
}

void Parts::ReadMetaInfo(MetaGraph& meta_graph, const Block* block) {
  meta_graph.declared_ops.clear();
  meta_graph.tags.clear();
  meta_graph.declared_ops_arena = std::make_unique<Arena>();
  if (block == nullptr) return;
  const Tree tree = document_.Parse(*block);
  for (const Field tag : tree.field().children("tags")) meta_graph.tags.insert(tag.String());
  for (const Field field : tree.field().Child("stripped_op_list").children("op")) {
    const OpDef op = DecodeOpDef(field, *meta_graph.declared_ops_arena);
    meta_graph.declared_ops.emplace(op.name, op);
  }
}

}  // namespace graphdef
