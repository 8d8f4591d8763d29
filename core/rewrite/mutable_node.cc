#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "core/graph/model.h"
#include "core/graph/node_syntax.h"
#include "core/rewrite/mutable_scope.h"
#include "core/rewrite/source_edits.h"
#include "core/support/input_error.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

// The tree points into `entry`.
Tree ParseAttrEntry(std::string_view entry, const ByteSource* binary) {
  static const MessageInfo* const node_def = FindMessage("NodeDef");
  Tree tree = ParseMessage(entry, node_def, binary);
  for (const Problem& problem : tree.problems) {
    if (problem.is_error()) throw InputError("a new attr is invalid: " + problem.message);
  }
  return tree;
}

// Returns what is between the braces of `message`, on one line and without comments.
std::string ContentsOnOneLine(Field message) {
  const std::string_view text = message.value_text();
  return text.size() < 2 ? "" : OnOneLine(text.substr(1, text.size() - 2));
}

}  // namespace

DataType Output::dtype() const { return node->type().outputs.TypeAt(port); }

std::string TypeAttrText(DataType type) { return "type: " + DataTypeName(WithoutRef(type)); }

std::string TypeListAttrText(std::span<const DataType> types) {
  std::string text = "list {";
  for (const DataType type : types) text.append(" ").append(TypeAttrText(type));
  return text + " }";
}

std::vector<MutableNode*> MutableNode::users() const {
  std::vector<MutableNode*> users;
  users.reserve(users_.size());
  for (const auto& [id, edges] : users_) users.push_back(scope_->storage_[id].get());
  return users;
}

void MutableNode::Link(MutableNode& producer) const { ++producer.users_[id_]; }

void MutableNode::Unlink(MutableNode& producer) const {
  if (--producer.users_[id_] == 0) producer.users_.erase(id_);
}

void MutableNode::SetInputs(std::vector<Output> inputs) {
  for (const Output input : inputs_) Unlink(*input.node);
  inputs_ = std::move(inputs);
  for (const Output input : inputs_) Link(*input.node);
}

void MutableNode::SetInput(size_t index, Output input) {
  Unlink(*inputs_[index].node);
  inputs_[index] = input;
  Link(*input.node);
}

void MutableNode::SetControls(const std::vector<MutableNode*>& controls) {
  std::vector<MutableNode*> distinct;
  std::unordered_set<const MutableNode*> seen;
  for (MutableNode* control : controls) {
    if (seen.insert(control).second) distinct.push_back(control);
  }
  for (MutableNode* control : controls_) Unlink(*control);
  controls_ = std::move(distinct);
  for (MutableNode* control : controls_) Link(*control);
}

void MutableNode::AddControl(MutableNode& control) {
  if (control.users_.contains(id_) && std::ranges::count(controls_, &control) > 0) return;
  controls_.push_back(&control);
  Link(control);
}

void MutableNode::ChangeType(
    const std::function<void(NodeType&, std::vector<const Attr*>&)>& change) {
  Arena& arena = scope_->arena_;
  NodeType& type = arena.New<NodeType>();
  if (type_ != nullptr) type = *type_;
  std::vector<const Attr*> attrs(type.attrs.begin(), type.attrs.end());
  change(type, attrs);
  std::ranges::sort(attrs, {}, &Attr::name);
  type.attrs = arena.Copy(attrs);
  type.id = 0;
  DeriveFacts(type, arena);
  type_ = &type;
  scope_->NoteFlow(type);
}

void MutableNode::SetOp(std::string_view op) {
  const Scope& scope = scope_->origin();
  ChangeType([&](NodeType& type, std::vector<const Attr*>& /*attrs*/) {
    type.op_name = scope_->arena_.Copy(op);
    type.callee = scope.graph->FindFunction(op);
    type.op = type.callee != nullptr ? &type.callee->signature : scope.model->ops().Find(op);
    type.origin = type.callee != nullptr ? OpOrigin::kFunction
                  : type.op != nullptr   ? OpOrigin::kRegistered
                                         : OpOrigin::kUnknown;
  });
}

void MutableNode::SetDevice(std::string_view device) {
  if (device == type_->device) return;
  ChangeType([&](NodeType& type, std::vector<const Attr*>& /*attrs*/) {
    type.device = scope_->arena_.Copy(device);
  });
}

void MutableNode::SetAttr(std::string_view key, std::string value) {
  Arena& arena = scope_->arena_;
  const Tree tree = ParseAttrEntry(arena.Copy(AttrEntryText(key, value)), scope_->binary_);
  const Attr& attr = arena.New<Attr>() = DecodeAttr(tree.field(), arena);
  ChangeType([&](NodeType& /*type*/, std::vector<const Attr*>& attrs) {
    std::erase_if(attrs, [&](const Attr* each) { return each->name == key; });
    attrs.push_back(&attr);
  });
  changed_attrs_.insert_or_assign(std::string(key), std::move(value));
}

void MutableNode::RemoveAttr(std::string_view key) {
  if (type_->FindWritten(key) == nullptr) return;
  ChangeType([&](NodeType& /*type*/, std::vector<const Attr*>& attrs) {
    std::erase_if(attrs, [&](const Attr* each) { return each->name == key; });
  });
  changed_attrs_.insert_or_assign(std::string(key), std::nullopt);
}

void MutableNode::Become(std::string_view op, std::vector<Output> inputs, const AttrTexts& attrs) {
  for (const Attr* attr : type_->attrs) {
    changed_attrs_.insert_or_assign(std::string(attr->name), std::nullopt);
  }
  ChangeType([](NodeType& /*type*/, std::vector<const Attr*>& all) { all.clear(); });
  SetOp(op);
  SetInputs(std::move(inputs));
  for (const auto& [key, value] : attrs) SetAttr(key, value);
}

void MutableNode::AddDebugInfo(std::string_view node, std::string_view function) {
  added_debug_info_.emplace_back(node, function);
}

void MutableNode::ReadAttr(std::string_view key, const std::function<void(Field)>& read) const {
  const auto changed = changed_attrs_.find(key);
  if (changed == changed_attrs_.end() && origin_ != nullptr) {
    const Document& document = origin_->scope->model->document();
    const Tree tree = document.Parse(*origin_->block, {.collapse_runs = false});
    return read(tree.field().Entry("attr", key).Child("value"));
  }
  if (changed == changed_attrs_.end()) return read(Field());
  const std::optional<std::string>& value = changed->second;
  if (!value) return read(Field());
  const std::string entry = AttrEntryText(key, *value);
  const Tree tree = ParseAttrEntry(entry, scope_->binary_);
  read(tree.field().Child("value"));
}

std::string MutableNode::AttrText(std::string_view key) const {
  std::string text;
  ReadAttr(key, [&](Field value) { text = ContentsOnOneLine(value); });
  return text;
}

}  // namespace graphdef
