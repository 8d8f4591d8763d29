#include "core/graph/node_store.h"

#include <algorithm>

#include "core/graph/name_syntax.h"
#include "core/graph/ports.h"

namespace graphdef {
namespace {

// Recovers the name of a node whose `name` lacks a quote, by taking the run of name characters at
// the start of the value.
std::string_view SalvageName(Field name, const Tree& tree) {
  const std::string_view rest = tree.text.substr(name.record().value.begin);
  const auto* const begin =
      std::find_if(rest.begin(), rest.begin() + std::min<size_t>(rest.size(), 3), IsNameCharacter);
  return {begin, std::find_if_not(begin, rest.end(), IsNameCharacter)};
}

bool IsColocationList(const Attr& attr) {
  return attr.name == "_class" && attr.value.is_list &&
         AttrDef{.kind = AttrKind::kString, .is_list = true}.Accepts(attr.value);
}

// Sorts attrs by name, keeping only the last of any duplicates. Returns whether it found
// duplicates.
bool SortAttrs(std::vector<const Attr*>& attrs) {
  const auto not_before = [](const Attr* a, const Attr* b) { return a->name >= b->name; };
  if (std::adjacent_find(attrs.begin(), attrs.end(), not_before) == attrs.end()) return false;
  const size_t written = attrs.size();
  std::reverse(attrs.begin(), attrs.end());
  std::stable_sort(attrs.begin(), attrs.end(),
                   [](const Attr* a, const Attr* b) { return a->name < b->name; });
  attrs.erase(std::unique(attrs.begin(), attrs.end(),
                          [](const Attr* a, const Attr* b) { return a->name == b->name; }),
              attrs.end());
  return attrs.size() != written;
}

bool SameEdge(const Reference& a, const Reference& b) {
  return a.symbol == b.symbol && a.kind == b.kind && a.malformed == b.malformed;
}

bool SameReference(const Reference& a, const Reference& b) {
  return SameEdge(a, b) && a.index == b.index && a.output_id == b.output_id;
}

std::span<Reference> AllReferences(const Node& node) {
  return {node.references, node.input_count + node.colocation_count};
}

bool IsEarlier(const Node* a, const Node* b) { return a->block->index < b->block->index; }

}  // namespace

Symbol& NodeStore::Intern(Scope& scope, std::string_view name) {
  const uint32_t hash = HashBytes(name);
  Symbol* symbol =
      scope.symbols.Find(hash, [&](const Symbol& known) { return known.name() == name; });
  if (symbol == nullptr) {
    symbol = &arena_.New<Symbol>();
    symbol->text = types_.Keep(name).data();
    symbol->size = name.size();
    scope.symbols.Insert(hash, symbol);
  }
  return *symbol;
}

Node NodeStore::Summarize(Scope& scope, const Tree& tree) {
  // NodeDef's field numbers.
  enum : int32_t { kName = 1, kOp, kInput, kDevice, kAttr };
  references_.clear();
  attrs_.clear();
  Field name;
  Field op;
  Field device;
  for (const Field field : tree.field().children()) {
    if (field.info() == nullptr || field.kind() == ValueKind::kMissing) continue;
    switch (field.info()->number) {
      case kName:
        if (!name || !tree.damaged) name = field;
        scope.symbols.Prefetch(HashBytes(field.StringView(scratch_[0])));
        break;
      case kOp:
        op = field;
        break;
      case kInput:
        AddReference(scope, field.StringView(scratch_[0]), false);
        break;
      case kDevice:
        device = field;
        break;
      case kAttr:
        attrs_.push_back(types_.InternAttr(field, tree, tree.problems.empty()));
        break;
      default:
        break;
    }
  }
  Node node{.scope = &scope,
            .input_count = static_cast<uint32_t>(references_.size()),
            .damaged = tree.damaged};
  node.has_duplicate_attrs = SortAttrs(attrs_);
  const auto colocations = std::find_if(attrs_.begin(), attrs_.end(),
                                        [](const Attr* attr) { return IsColocationList(*attr); });
  if (colocations != attrs_.end()) {
    for (const std::string_view entry : (*colocations)->value.strings())
      AddReference(scope, entry, true);
    node.colocation_count = (*colocations)->value.size;
    attrs_.erase(colocations);
  }
  std::string_view name_text = name.StringView(scratch_[0]);
  const bool is_intact = name.kind() == ValueKind::kString &&
                         name.value_text().back() == name.value_text().front() &&
                         name_text.find(' ') == std::string_view::npos;
  if (tree.damaged && name && !is_intact) name_text = SalvageName(name, tree);

  node.type = &types_.Intern(*scope.graph, op.StringView(scratch_[1]),
                             device.StringView(scratch_[2]), attrs_);
  node.symbol = &Intern(scope, name_text);
  return node;
}

void NodeStore::AddReference(Scope& scope, std::string_view text, bool is_colocation) {
  Reference& reference = references_.emplace_back();
  if (is_colocation) {
    reference.kind = ReferenceKind::kColocation;
    reference.malformed = !text.starts_with(kColocationPrefix);
    reference.symbol =
        &Intern(scope, text.substr(reference.malformed ? 0 : kColocationPrefix.size()));
    return;
  }
  const InputSpelling input = ParseInput(text, scope.function != nullptr);
  reference.symbol = &Intern(scope, input.name);
  reference.kind = input.is_control ? ReferenceKind::kControl : ReferenceKind::kData;
  reference.index = input.index;
  reference.malformed = input.malformed;
  if (!input.output.empty()) reference.output_id = OutputId(input.output);
}

uint32_t NodeStore::OutputId(std::string_view name) {
  if (const auto it = output_ids_.find(name); it != output_ids_.end()) return it->second;
  output_names_.push_back(types_.Keep(name));
  return output_ids_[output_names_.back()] = output_names_.size() - 1;
}

Node& NodeStore::Add(Scope& scope, const Block& block, const Tree& tree) {
  uint32_t id = id_limit_;
  if (free_ids_.empty()) {
    if (id_limit_++ % kChunk == 0) chunks_.push_back(arena_.NewArray<Node>(kChunk).data());
  } else {
    id = free_ids_.back();
    free_ids_.pop_back();
  }
  Node& node = At(id) = Summarize(scope, tree);
  node.id = id;
  node.block = &block;
  block.tag = id + 1;
  types_.CountUse(*node.type, +1);
  Define(node);
  Link(node, 0);
  NoteChanged(node);
  return node;
}

void NodeStore::Update(Node& node, const Tree& tree) {
  const Node fresh = Summarize(*node.scope, tree);
  const bool same_references = std::ranges::equal(AllReferences(node), references_, SameReference);
  if (same_references && node.symbol == fresh.symbol && node.type == fresh.type &&
      node.damaged == fresh.damaged && node.has_duplicate_attrs == fresh.has_duplicate_attrs) {
    return;
  }
  NoteChanged(node);
  if (node.damaged != fresh.damaged || node.type->flow != fresh.type->flow ||
      !std::ranges::equal(AllReferences(node), references_, SameEdge)) {
    node.scope->edges_version = NextVersion();
  }
  if (node.symbol != fresh.symbol) {
    Undefine(node);
    node.symbol = fresh.symbol;
    Define(node);
  } else if (node.damaged != fresh.damaged || node.type->op != fresh.type->op ||
             !SamePorts(node.type->outputs, fresh.type->outputs)) {
    NoteUsersChanged(*node.symbol);
  }
  types_.CountUse(*node.type, -1);
  types_.CountUse(*fresh.type, +1);
  node.type = fresh.type;
  node.damaged = fresh.damaged;
  node.has_duplicate_attrs = fresh.has_duplicate_attrs;
  if (same_references) return;
  const size_t capacity = AllReferences(node).size();
  Unlink(node);
  node.input_count = fresh.input_count;
  node.colocation_count = fresh.colocation_count;
  Link(node, capacity);
}

void NodeStore::Remove(Node& node) {
  Unlink(node);
  Undefine(node);
  types_.CountUse(*node.type, -1);
  free_ids_.push_back(node.id);
  node = Node();
}

void NodeStore::Define(Node& node) {
  Symbol& symbol = *node.symbol;
  node.scope->names_version = node.scope->edges_version = NextVersion();
  if (symbol.node == nullptr) {
    symbol.node = &node;
    return NoteUsersChanged(symbol);
  }
  std::vector<Node*>& same_name = node.scope->duplicates[&symbol];
  if (same_name.empty()) same_name.push_back(symbol.node);
  same_name.push_back(&node);
  NoteChanged(*symbol.node);
  if (IsEarlier(&node, symbol.node)) symbol.node = &node;
  if (symbol.node == &node || same_name.size() == 2) NoteUsersChanged(symbol);
}

void NodeStore::Undefine(Node& node) {
  Symbol& symbol = *node.symbol;
  node.scope->names_version = node.scope->edges_version = NextVersion();
  const auto it = node.scope->duplicates.find(&symbol);
  if (it == node.scope->duplicates.end()) {
    symbol.node = nullptr;
    return NoteUsersChanged(symbol);
  }
  std::vector<Node*>& same_name = it->second;
  std::erase(same_name, &node);
  if (symbol.node == &node || same_name.size() == 1) NoteUsersChanged(symbol);
  if (symbol.node == &node)
    symbol.node = *std::min_element(same_name.begin(), same_name.end(), IsEarlier);
  NoteChanged(*symbol.node);
  if (same_name.size() == 1) node.scope->duplicates.erase(it);
}

void NodeStore::Link(Node& node, size_t capacity) {
  if (references_.size() > capacity)
    node.references = arena_.NewArray<Reference>(references_.size()).data();
  for (size_t i = 0; i < references_.size(); ++i) {
    Reference& reference = node.references[i] = references_[i];
    reference.user = &node;
    reference.next_use = reference.symbol->first_use;
    if (reference.next_use != nullptr) reference.next_use->previous_use = &reference;
    reference.symbol->first_use = &reference;
  }
}

void NodeStore::Unlink(Node& node) {
  for (const Reference& reference : AllReferences(node)) {
    if (reference.next_use != nullptr) reference.next_use->previous_use = reference.previous_use;
    (reference.previous_use != nullptr ? reference.previous_use->next_use
                                       : reference.symbol->first_use) = reference.next_use;
  }
}

void NodeStore::NoteChanged(const Node& node) {
  if (changes != nullptr) changes->nodes.push_back(&node);
}

void NodeStore::NoteUsersChanged(const Symbol& symbol) {
  if (changes == nullptr) return;
  for (const Reference* use = symbol.first_use; use != nullptr; use = use->next_use)
    NoteChanged(*use->user);
}

}  // namespace graphdef
