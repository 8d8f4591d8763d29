#include "core/refactor/retarget_node.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/graph/edges.h"
#include "core/graph/fetches.h"
#include "core/refactor/signature.h"
#include "core/rewrite/source_edits.h"
#include "core/schema/attr_limits.h"
#include "core/text/quote.h"

namespace graphdef::refactor {

NodeRetargeter::NodeRetargeter(const Analysis& analysis, const Graph& graph, EditSet& edits)
    : analysis_(analysis), edits_(edits), facts_(analysis.model(), analysis.shapes()) {
  for (const Block* block : OtherBlocksOf(graph)) {
    ForEachSite(analysis.model(), *block, [&](const NameSite& site) {
      if (site.kind != NameKind::kNode || site.role != NameSite::kUse) return;
      if (const Node* node = site.scope->FindNode(site.name))
        outside_uses_.emplace(node, site.text);
    });
  }
  for (const std::string& fetch : analysis.options().fetches)
    outside_uses_.emplace(FindEndpointNode(graph.scope, fetch), fetch);
}

// Returns the op's signature in each release of each target, or nothing if any of them lacks it.
std::vector<const OpDef*> NodeRetargeter::SignaturesOf(std::string_view op) const {
  std::vector<const OpDef*> signatures;
  for (const Target& target : analysis_.options().targets) {
    for (const std::shared_ptr<const Release>& release : target.releases) {
      signatures.push_back(release->FindOp(op));
      if (signatures.back() == nullptr) return {};
    }
  }
  return signatures;
}

// Adds to `form` the attr changes that the targets need for its op. Returns why some attr still
// does not fit, or "".
std::string NodeRetargeter::AdaptAttrs(const Node& node, OlderForm& form) const {
  const NodeType& type = *node.type;
  if (type.FindWritten(kLoweringAttr) != nullptr &&
      FailsToLower(*analysis_.options().targets.front().releases.front(), form.op)) {
    form.removed_attrs.push_back(kLoweringAttr);
  }
  std::string obstacle;
  for (const OpDef* op : SignaturesOf(form.op)) {
    for (const Attr* attr : type.attrs) {
      if (attr->name.starts_with('_') || std::ranges::count(form.removed_attrs, attr->name) > 0)
        continue;
      const AttrDef* declared = op->FindAttr(attr->name);
      if (declared == nullptr && IsRedundantAttr(node, *attr, facts_)) {
        form.removed_attrs.push_back(attr->name);
      } else if (declared == nullptr) {
        obstacle = fmt::format("{} has no attr {} there", form.op, Quoted(attr->name));
      } else if (declared->Accepts(attr->value) && FirstForbiddenItem(*declared, attr->value)) {
        obstacle = fmt::format("{} does not allow this value of {}", form.op, Quoted(attr->name));
      }
    }
    // The node may rely on a default that the target lacks, or that is another one there.
    for (const AttrDef& declared : op->attrs) {
      const AttrValue* value = type.Find(declared.name);
      if (value == nullptr || type.FindWritten(declared.name) != nullptr ||
          declared.default_value == *value) {
        continue;
      }
      if (const std::optional<std::string> text = AttrValueText(*value))
        form.set_attrs.emplace(declared.name, *text);
    }
  }
  return obstacle;
}

bool NodeRetargeter::IsOutputUsed(const Node& node, const ArgRange& output) const {
  const auto reads_it = [&](const Source& source) {
    return !source.found() || source.first == output.begin;
  };
  for (const Reference* use = node.symbol->first_use; use != nullptr; use = use->next_use) {
    if (use->is_data() && reads_it(Resolve(*use))) return true;
  }
  const auto [first, last] = outside_uses_.equal_range(&node);
  return std::any_of(first, last, [&](const auto& use) {
    const InputSpelling spelling = ParseInput(use.second, node.scope->function != nullptr);
    return spelling.name != use.second && reads_it(Resolve(*node.scope, spelling));
  });
}

// Completes `form` for the targets. Returns why it cannot replace the node, or "".
std::string NodeRetargeter::ObstacleTo(const Node& node, OlderForm& form) const {
  if (!form.obstacle.empty()) return form.obstacle;
  std::vector<std::string_view> ops = {form.op};
  for (const OlderForm::NewNode& added : form.new_nodes) ops.push_back(added.op);
  for (const std::string_view op : ops) {
    if (SignaturesOf(op).empty()) return fmt::format("the target lacks {} too", op);
  }
  const std::span<const ArgRange> outputs = node.type->outputs.args;
  for (size_t i = SignaturesOf(form.op).front()->outputs.size(); i < outputs.size(); ++i) {
    if (IsOutputUsed(node, outputs[i]))
      return fmt::format("its output {} is used, which {} lacks", outputs[i].def->name, form.op);
  }
  return AdaptAttrs(node, form);
}

void NodeRetargeter::Apply(const Node& node, const OlderForm& form) {
  const NodeSyntax syntax(node);
  if (form.op != node.op()) {
    edits_.SetString(syntax.op(), form.op);
    auto next = form.inputs.begin();
    for (const Reference& input : node.inputs()) {
      if (!input.is_data()) continue;
      if (next == form.inputs.end()) {
        edits_.Remove(syntax.Of(input));
      } else {
        edits_.SetString(syntax.Of(input), *next++);
      }
    }
    std::set<size_t> lost_outputs;
    for (size_t i = SignaturesOf(form.op).front()->outputs.size();
         i < node.type->op->outputs.size(); ++i) {
      lost_outputs.insert(i);
    }
    RemoveFromList(syntax.attr("_output_shapes"), "shape", lost_outputs, edits_);
  }
  for (const OlderForm::NewNode& added : form.new_nodes)
    edits_.Add(InsertNodeBefore(edits_.document(), syntax, added.fields));
  for (const std::string_view key : form.removed_attrs) edits_.RemoveAttr(syntax, key);
  for (const auto& [key, value] : form.set_attrs)
    edits_.Add(AppendFields(edits_.document(), syntax.field(), AttrEntryText(key, value)));
}

NodeRetargeter::Outcome NodeRetargeter::Retarget(const Node& node) {
  Outcome outcome;
  if (node.damaged || node.type->origin != OpOrigin::kRegistered) return outcome;
  OlderForm same{.op = node.op()};
  if (SignaturesOf(node.op()).empty() || !AdaptAttrs(node, same).empty()) {
    for (OlderForm& form : OlderFormsOf(node, facts_)) {
      outcome.obstacle = ObstacleTo(node, form);
      if (!outcome.obstacle.empty()) continue;
      if (IsRemovableCopyHint(node)) {
        removed_[node.scope->function].insert(&node);
        return {.changes = {fmt::format("remove {}", node.op())}};
      }
      Apply(node, form);
      // An Identity only gives the result of the new nodes the old name.
      return {.changes = {fmt::format(
                  "replace {} with {}{}", node.op(), form.op == "Identity" ? "older ops" : form.op,
                  form.op != "Identity" && !form.new_nodes.empty() ? " and a broadcast" : "")}};
    }
  }
  const std::string op = Printable(node.op());
  for (const std::string_view key : same.removed_attrs)
    outcome.changes.push_back(fmt::format("remove attr {} of {}", Quoted(key), op));
  for (const auto& [key, value] : same.set_attrs)
    outcome.changes.push_back(fmt::format("write the default of attr {} of {}", Quoted(key), op));
  if (!outcome.changes.empty()) Apply(node, same);
  return outcome;
}

void NodeRetargeter::Finish() {
  for (const auto& [function, removed] : removed_) {
    NodeSubset kept(function->scope);
    for (const Node* node : function->scope.nodes) {
      if (!removed.contains(node)) kept.Add(*node);
      std::optional<NodeSyntax> syntax;
      for (const Reference& input : node->inputs()) {
        if (!removed.contains(input.target())) continue;
        if (!syntax) syntax.emplace(*node);
        edits_.Remove(syntax->Of(input));
      }
    }
    RemoveOtherNodes(function->scope, kept, edits_);
    RemoveStaleControlReturns(*function, kept, edits_);
  }
}

}  // namespace graphdef::refactor
