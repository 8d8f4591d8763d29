#include "core/features/hover/checkpoint_hover.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/checkpoint/entries.h"
#include "core/checkpoint/key.h"
#include "core/features/hover/weight_rows.h"
#include "core/features/object_link.h"
#include "core/names/name_at.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

using Objects = std::vector<SavedObject>;

bool IsIn(const Objects& objects, int64_t id) {
  return id >= 0 && std::cmp_less(id, objects.size());
}

// Whether `key` refers to the object `id`. The key's path is followed from the root instead of
// being compared with the object's own path, because a checkpoint may reach an object by another
// path.
bool KeyNames(const Document& document, const Objects& objects, const CheckpointKey& key,
              int64_t id) {
  const int64_t object = FollowPath(objects, key.object);
  if (!key.slot) return object == id;
  const int64_t optimizer = FollowPath(objects, key.slot->optimizer);
  // A slot variable depends on its original variable. Checking that first avoids parsing the
  // optimizer for most keys.
  if (!IsIn(objects, optimizer) ||
      std::ranges::count(objects[id].dependencies, object, &ObjectEdge::target) == 0) {
    return false;
  }
  const Tree tree = document.Parse(*objects[optimizer].block);
  for (const Field slot : tree.field().children("slot_variables")) {
    if (slot.Child("slot_variable_node_id").Int() != id) continue;
    return slot.Child("original_variable_node_id").Int() == object &&
           slot.Child("slot_name").String() == key.slot->name;
  }
  return false;
}

void AddItem(Card::Row& row, std::string code, std::string note = "") {
  if (row.Admit()) row.items.push_back({std::move(code), std::move(note)});
}

std::string TypeText(DataType dtype, const Shape& shape) {
  return fmt::format("{} {}", DataTypeName(dtype), ToString(shape));
}

void DescribeKind(Field kind, Card& card) {
  card.Add("Kind", std::string(kind.name()));
  if (kind.name() == "variable") {
    Arena arena;
    card.Add("Variable", kind.Child("name").String(),
             kind.Child("trainable").Int() != 0 ? "trainable" : "not trainable");
    card.Add("Type", TypeText(static_cast<DataType>(kind.Child("dtype").Int()),
                              DecodeShape(kind.Child("shape"), arena)));
  }
  if (const Field name = kind.Child("identifier")) card.Add("Identifier", name.String());
  if (const Field name = kind.Child("operation")) card.Add("Node", name.String());
  Card::Row functions{.label = "Functions"};
  for (const std::string_view field : {"concrete_functions", "concrete_function_name"}) {
    for (const Field name : kind.children(field)) AddItem(functions, name.String());
  }
  card.rows.push_back(std::move(functions));
}

Card DescribeObject(const Analysis& analysis, const Container& object_graph, const Objects& objects,
                    int64_t id) {
  Card card{.headings = {ObjectPath(objects, id)}};
  const Tree tree = analysis.document().Parse(*objects[id].block);
  for (const Field field : tree.field().children()) {
    if (field.info() != nullptr && field.info()->oneof >= 0) DescribeKind(field, card);
  }
  Card::Row children{.label = "Children"};
  for (const ObjectEdge& child : objects[id].children) AddItem(children, child.label);
  card.rows.push_back(std::move(children));

  const MetaGraph* meta_graph = analysis.model().MetaGraphOf(object_graph);
  if (meta_graph == nullptr || meta_graph->graph == nullptr) return card;
  Card::Row keys{.label = "Checkpoint key"};
  for (const CheckpointEntry& entry : CheckpointEntries(analysis.shapes(), *meta_graph->graph)) {
    const std::optional<CheckpointKey> key = DecodeCheckpointKey(entry.key);
    if (key && KeyNames(analysis.document(), objects, *key, id)) AddItem(keys, entry.key);
  }
  const std::string only_key = keys.items.size() == 1 ? keys.items.front().code : "";
  card.rows.push_back(std::move(keys));
  if (!only_key.empty()) AddStoredRows(analysis, only_key, card);
  return card;
}

Card DescribeKey(const std::string& text, const std::vector<CheckpointEntry>& entries) {
  Card card{.headings = {"checkpoint key " + text}};
  if (const std::optional<CheckpointKey> key = DecodeCheckpointKey(text)) {
    card.Add("Object", PythonPath(key->object));
    if (key->slot) {
      card.Add("Optimizer", PythonPath(key->slot->optimizer));
      card.Add("Slot", key->slot->name);
    }
    if (!key->attribute.empty()) card.Add("Attribute", key->attribute);
  }
  Card::Row variables{.label = "Variable"};
  Card::Row types{.label = "Type"};
  for (const CheckpointEntry& entry : entries) {
    if (entry.key != text) continue;
    if (!entry.variable_name.empty()) AddItem(variables, entry.variable_name);
    AddItem(types, TypeText(entry.dtype, entry.shape), entry.slice.empty() ? "" : "a slice");
  }
  card.rows.push_back(std::move(variables));
  card.rows.push_back(std::move(types));
  return card;
}

// The saver also stores the object graph, serialized as one string that contains every checkpoint
// key. This describes the key at `offset` in that string.
std::optional<Hover> EmbeddedKeyHover(Field string, Offset offset,
                                      const std::vector<CheckpointEntry>& entries) {
  const std::string_view source = string.value_text();
  const size_t cursor = offset - string.value_span().begin;
  const CheckpointEntry* best = nullptr;
  Span span;
  for (const CheckpointEntry& entry : entries) {
    const std::string literal = StringLiteral(entry.key);
    const std::string_view spelling = std::string_view(literal).substr(1, literal.size() - 2);
    const size_t from = cursor - std::min(cursor, spelling.size());
    const size_t found = source.substr(from, cursor - from + spelling.size()).find(spelling);
    if (found == std::string_view::npos || spelling.size() <= span.size()) continue;
    best = &entry;
    span.begin = string.value_span().begin + static_cast<Offset>(from + found);
    span.end = span.begin + static_cast<Offset>(spelling.size());
  }
  if (best == nullptr) return std::nullopt;
  return Hover{span, DescribeKey(best->key, entries)};
}

std::optional<Hover> ConstantHover(const Analysis& analysis, const Node& node, Offset offset) {
  if (node.op() != "Const" || node.type->Type("dtype") != DataType::kString) return std::nullopt;
  const Tree tree = analysis.document().Parse(*node.block);
  const Field string = ValueAt(tree, offset, ValueKind::kString);
  if (string.name() != "string_val") return std::nullopt;
  const bool is_listed = HoldsCheckpointKeys(node);
  const std::string text = string.String();
  if (!is_listed && !DecodeCheckpointKey(text)) return std::nullopt;

  const std::vector<CheckpointEntry> entries =
      CheckpointEntries(analysis.shapes(), *node.scope->graph);
  // A serialized object graph starts with the tag byte of its `nodes` field, which equals `\n`.
  if (!is_listed && text.starts_with('\n')) return EmbeddedKeyHover(string, offset, entries);
  Hover hover{string.value_span(), DescribeKey(text, entries)};
  AddStoredRows(analysis, text, hover.card);
  return hover;
}

// Describes a `checkpoint_key` in a TrackableObjectGraph, the object graph of a checkpoint. Such a
// file is not analysed, so only its syntax is available.
std::optional<Hover> TrackableHover(const Document& document, const Block& block, Offset offset) {
  const Tree tree = document.Parse(block);
  const Field string = ValueAt(tree, offset, ValueKind::kString);
  if (string.name() != "checkpoint_key") return std::nullopt;
  return Hover{string.value_span(), DescribeKey(string.String(), {})};
}

}  // namespace

std::optional<Hover> CheckpointHoverAt(const Analysis& analysis, Offset offset) {
  const Document& document = analysis.document();
  const Block& block = document.BlockAt(offset);
  if (document.kind() == FileKind::kForeign) return TrackableHover(document, block, offset);
  if (const std::optional<ObjectLink> link = ObjectDefinitionAt(analysis, offset)) {
    return Hover{link->origin, DescribeObject(analysis, block.owner(), link->objects, link->id)};
  }
  const Node* node = analysis.model().NodeOf(block);
  return node != nullptr ? ConstantHover(analysis, *node, offset) : std::nullopt;
}

}  // namespace graphdef
