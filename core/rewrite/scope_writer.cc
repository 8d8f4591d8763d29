#include "core/rewrite/scope_writer.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/graph/model.h"
#include "core/graph/name_syntax.h"
#include "core/graph/returns.h"
#include "core/rewrite/source_edits.h"
#include "core/rewrite/surroundings.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

constexpr std::string_view kDebugInfoField = "experimental_debug_info";

// A `ret` names one tensor or one whole list, and a `control_ret` one node. Anything more is routed
// through a new node.
void SimplifyReturns(MutableScope& scope) {
  for (MutableNode* result : scope.results()) {
    if (result->controls().empty() || result->inputs().size() != 1) continue;
    const Output value = result->inputs().front();
    result->SetInput(0, {&scope.Add({.name = result->name(),
                                     .op = "Identity",
                                     .inputs = {value},
                                     .controls = result->controls(),
                                     .attrs = {{"T", TypeAttrText(value.dtype())}}})});
    result->SetControls({});
  }
  for (MutableNode* result : scope.control_results()) {
    std::vector<MutableNode*> controls = result->controls();
    std::erase_if(controls, [](const MutableNode* control) {
      return control->role() == MutableNode::Role::kArgument;
    });
    if (controls.size() > 1) {
      controls = {&scope.Add({.name = result->name(), .op = "NoOp", .controls = controls})};
    }
    result->SetControls(controls);
  }
}

// Returns the `ret` value for a result that is a list: all outputs of a new IdentityN.
std::string JoinedList(const MutableNode& result) {
  std::vector<DataType> types;
  for (const Output value : result.inputs()) types.push_back(value.dtype());
  const MutableNode& joined = result.scope().Add({.name = result.name(),
                                                  .op = "IdentityN",
                                                  .inputs = result.inputs(),
                                                  .controls = result.controls(),
                                                  .attrs = {{"T", TypeListAttrText(types)}}});
  return joined.name() + ":output";
}

}  // namespace

void ScopeWriter::Write(MutableScope& scope) {
  if (scope.origin().function != nullptr) WriteReturns(scope);
  std::vector<const MutableNode*> added;
  const Node* last = nullptr;
  for (const MutableNode* node : scope.order_) {
    if (node->origin_ == nullptr || node->is_copy_) {
      if (!node->is_removed_) added.push_back(node);
      continue;
    }
    last = node->origin_;
    if (!added.empty()) Insert(added, PlaceBeside(scope.origin(), last, /*above=*/true));
    added.clear();
    if (node->is_removed_) {
      edits_.Remove(*last->block);
    } else if (IsChanged(*node)) {
      EditNode(*node, NodeSyntax(*last), edits_);
    }
  }
  if (!added.empty()) Insert(added, PlaceBeside(scope.origin(), last, /*above=*/false));
}

void ScopeWriter::WriteReturns(MutableScope& scope) {
  SimplifyReturns(scope);
  const Function& function = *scope.origin().function;
  std::map<std::pair<bool, std::string>, const MutableNode*> results;
  for (const MutableNode* result : scope.results()) results[{false, result->name()}] = result;
  for (const MutableNode* result : scope.control_results()) {
    results[{true, result->name()}] = result;
  }
  std::set<std::string> removed_controls;
  for (const Return& entry : ReturnsOf(function)) {
    const auto found = results.find({entry.is_control, entry.key});
    if (found == results.end()) continue;
    const MutableNode& result = *found->second;
    const std::vector<std::string> values = scope.SpelledInputs(result);
    if (values == result.loaded_inputs_) continue;
    if (entry.superseded) {
      edits_.Remove(*entry.block);
    } else if (!entry.is_control) {
      const bool is_list = result.inputs().size() != 1;
      edits_.Replace(entry.value_span, StringLiteral(is_list ? JoinedList(result) : values[0]));
    } else if (!values.empty()) {
      edits_.Replace(entry.value_span, StringLiteral(result.controls().front()->name()));
    } else {
      edits_.Remove(*entry.block);
      removed_controls.insert(entry.key);
    }
  }
  if (removed_controls.empty() || function.signature_block == nullptr) return;
  const Tree signature = edits_.document().Parse(*function.signature_block);
  for (const Field output : signature.field().children("control_output")) {
    if (removed_controls.contains(output.String())) edits_.Remove(output);
  }
}

ScopeWriter::Place ScopeWriter::PlaceBeside(const Scope& scope, const Node* neighbour,
                                            bool above) const {
  const Document& document = edits_.document();
  const std::string_view text = edits_.text();
  const auto indent_at = [&](Offset at) {
    return std::string(IndentBefore(text, at).value_or(""));
  };
  if (neighbour == nullptr) {
    const Block* opener = scope.container->opener;
    if (opener == nullptr) return {document.size()};
    const Block* signature = scope.function != nullptr ? scope.function->signature_block : nullptr;
    return {document.SpanOf(signature != nullptr ? *signature : *opener).end,
            indent_at(WrittenAt(document, *scope.container).begin) + "  "};
  }
  // New nodes go beside a `[list]` of nodes, where they need no commas.
  const Container& holder = *neighbour->block->after;
  const Tree tree = document.Parse(*neighbour->block);
  const Offset begin = tree.field().span().begin;
  Place place{.indent = indent_at(begin), .one_line = !SpansLines(tree.field())};
  if (holder.is_list()) {
    place.offset = above ? document.SpanOf(holder).begin : document.SpanOf(holder).end;
  } else if (above) {
    const Offset top = CommentsAbove(text, begin).begin;
    place.offset = top - indent_at(top).size();
  } else {
    place.offset = document.SpanOf(*neighbour->block).end;
  }
  return place;
}

void ScopeWriter::Insert(const std::vector<const MutableNode*>& nodes, const Place& place) {
  const Document& document = edits_.document();
  const std::string_view line_end = document.line_end();
  const std::string_view field =
      nodes.front()->scope().origin().function != nullptr ? "node_def" : "node";
  const Offset offset = std::max(place.offset, document.byte_order_mark_size());
  const bool starts_line =
      offset == document.byte_order_mark_size() || edits_.text()[offset - 1] == '\n';
  std::string text(starts_line ? "" : line_end);
  for (const MutableNode* node : nodes) {
    if (node->is_copy_) {
      text += place.indent + CopyText(*node, field, {place.indent, line_end}).append(line_end);
      continue;
    }
    const std::string line = fmt::format("{} {{ {} }}", field, FieldsOfNew(*node));
    text += place.one_line ? fmt::format("{}{}{}", place.indent, line, line_end)
                           : Unfolded(line, place.indent, line_end);
  }
  insertions_.push_back({{offset, offset}, std::move(text)});
}

std::string ScopeWriter::CopyText(const MutableNode& node, std::string_view field,
                                  Destination destination) {
  const Document& source = node.origin_->scope->model->document();
  EditSet& edits = copy_edits_.try_emplace(&source, source).first->second;
  const NodeSyntax syntax(*node.origin_);
  EditNode(node, syntax, edits);
  return CopyField(edits.text(), WrittenAt(syntax.field()), field, edits.Finish(), destination);
}

bool ScopeWriter::IsChanged(const MutableNode& node) {
  const Node& origin = *node.origin_;
  const auto has_changed = [](const MutableNode* other) {
    return other != nullptr && (other->is_removed_ || other->name_ != other->origin_->name());
  };
  return node.type_ != origin.type || node.name_ != origin.name() ||
         !node.added_debug_info_.empty() || std::ranges::any_of(node.colocations_, has_changed) ||
         node.scope().SpelledInputs(node) != node.loaded_inputs_;
}

std::string ScopeWriter::FieldsOfNew(const MutableNode& node) {
  std::string fields =
      fmt::format("name: {} op: {}", StringLiteral(node.name_), StringLiteral(node.op()));
  for (const std::string& input : node.scope().SpelledInputs(node)) {
    fields += " input: " + StringLiteral(input);
  }
  if (!node.type().device.empty()) fields += " device: " + StringLiteral(node.type().device);
  for (const auto& [key, value] : node.changed_attrs_) {
    if (value) fields.append(" ").append(AttrEntryText(key, *value));
  }
  if (const std::string info = DebugInfoFields(node, {}); !info.empty()) {
    fields += fmt::format(" {} {{ {} }}", kDebugInfoField, info);
  }
  return fields;
}

// Returns the fields to add to `written`, the debug info that the node has in the text.
std::string ScopeWriter::DebugInfoFields(const MutableNode& node, Field written) {
  std::set<std::string> known;
  for (const Field name : written.children("original_node_names")) known.insert(name.String());
  std::string nodes;
  std::string functions;
  for (const auto& [name, function] : node.added_debug_info_) {
    if (!known.insert(name).second) continue;
    nodes += " original_node_names: " + StringLiteral(name);
    if (!function.empty()) functions += " original_func_names: " + StringLiteral(function);
  }
  return nodes.empty() ? "" : nodes.substr(1) + functions;
}

void ScopeWriter::EditNode(const MutableNode& node, const NodeSyntax& syntax, EditSet& edits) {
  const auto append = [&](Field message, std::string_view fields) {
    edits.Add(AppendFields(edits.document(), message, fields));
  };
  const auto set_string = [&](std::string_view name, std::string_view value) {
    const Field field = syntax.field().Child(name);
    if (field.String() == value) return;
    if (!field) return append(syntax.field(), fmt::format("{}: {}", name, StringLiteral(value)));
    value.empty() ? edits.Remove(field) : edits.SetString(field, value);
  };
  set_string("name", node.name_);
  set_string("op", node.op());
  EditInputs(node, syntax, edits);
  set_string("device", node.type().device);
  EditColocations(node, syntax, edits);
  for (const auto& [key, value] : node.changed_attrs_) {
    if (const Field old = syntax.attr(key).Child("value"); old && value) {
      edits.SetContents(old, *value);
      continue;
    }
    edits.RemoveAttr(syntax, key);
    if (value) append(syntax.field(), AttrEntryText(key, *value));
  }
  // The full type describes the outputs of the old op.
  if (node.op() != syntax.node().op()) edits.Remove(syntax.field().Child("experimental_type"));
  const Field info = syntax.field().Child(kDebugInfoField);
  const std::string added = DebugInfoFields(node, info);
  if (added.empty()) return;
  if (info) return append(info, added);
  append(syntax.field(), fmt::format("{} {{ {} }}", kDebugInfoField, added));
}

void ScopeWriter::EditInputs(const MutableNode& node, const NodeSyntax& syntax, EditSet& edits) {
  const std::vector<std::string> inputs = node.scope().SpelledInputs(node);
  if (!node.is_copy_ && inputs == node.loaded_inputs_) return;
  const std::span<const Reference> written = syntax.node().inputs();
  if (written.empty()) {
    for (const std::string& input : inputs) {
      edits.InsertAfter(syntax.op() ? syntax.op() : syntax.name(),
                        "input: " + StringLiteral(input));
    }
    return;
  }
  for (size_t index = 0; index < written.size(); ++index) {
    const Field field = syntax.Of(written[index]);
    if (index >= inputs.size()) {
      edits.Remove(field);
    } else if (index + 1 == written.size() && inputs.size() > written.size()) {
      edits.SetStrings(field, std::span(inputs).subspan(index));
    } else if (field.String() != inputs[index] + ":0" ||
               node.scope().origin().function != nullptr) {
      edits.SetString(field, inputs[index]);
    }
  }
}

void ScopeWriter::EditColocations(const MutableNode& node, const NodeSyntax& syntax,
                                  EditSet& edits) {
  // A function body may name a node of the graph that it was traced in. A copy cannot keep that.
  const auto is_dropped = [&](const MutableNode* other) {
    return other != nullptr ? other->is_removed_ : node.is_copy_;
  };
  if (node.colocations_.empty()) return;
  if (std::ranges::all_of(node.colocations_, is_dropped)) return edits.RemoveAttr(syntax, "_class");
  for (size_t index = 0; index < node.colocations_.size(); ++index) {
    const MutableNode* other = node.colocations_[index];
    const Field field = syntax.Of(syntax.node().colocations()[index]);
    if (is_dropped(other)) {
      edits.Remove(field);
    } else if (other != nullptr) {
      edits.SetString(field, std::string(kColocationPrefix) + other->name_);
    }
  }
}

std::vector<TextEdit> ScopeWriter::Finish() {
  std::vector<TextEdit> edits = edits_.Finish();
  // Removals of neighbouring nodes have been joined, so an insertion may now lie inside one.
  for (TextEdit& insertion : insertions_) {
    const auto next = std::ranges::upper_bound(edits, insertion.span.begin, {},
                                               [](const TextEdit& each) { return each.span.end; });
    if (next != edits.end() && next->span.begin < insertion.span.begin) {
      insertion.span = {next->span.begin, next->span.begin};
    }
  }
  std::ranges::move(insertions_, std::back_inserter(edits));
  std::ranges::stable_sort(
      edits, {}, [](const TextEdit& edit) { return std::pair(edit.span.begin, edit.span.end); });
  return edits;
}

}  // namespace graphdef
