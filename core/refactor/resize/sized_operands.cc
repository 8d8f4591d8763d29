#include "core/refactor/resize/sized_operands.h"

#include <fmt/core.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <set>

#include "core/graph/outputs.h"
#include "core/refactor/prune.h"
#include "core/rewrite/source_edits.h"
#include "core/text/quote.h"

namespace graphdef::refactor::resize {
namespace {

using shapes::kUnknownElement;

// Element i is `shape[axes[i]] * scales[i] + offsets[i]`, where `shape` is that of the source.
struct SizeFormula {
  Ints axes;
  Ints scales;
  Ints offsets;
  size_t source = 0;  // an index into SizedOperand::sources

  bool is_constant() const { return std::ranges::count(scales, 0) == std::ssize(scales); }
};

// Fits element `index` to one axis of the source. The old sizes are a third point on the line.
bool FitToAxis(const SizedOperand& operand, size_t index, int64_t axis, SizeFormula& formula) {
  std::map<int64_t, int64_t> points;
  for (const auto* samples : {&operand.samples, &operand.old_samples}) {
    for (const SizedOperand::Sample& sample : *samples) {
      const int64_t size = sample.sizes[index];
      const int64_t dim = sample.sources[formula.source][axis];
      if (dim < 0 || size < 0 || points.try_emplace(dim, size).first->second != size) return false;
    }
  }
  if (points.size() < 2 || points.rbegin()->first > std::numeric_limits<int32_t>::max())
    return false;
  const auto [first_dim, first_size] = *points.begin();
  const int64_t scale =
      (points.rbegin()->second - first_size) / (points.rbegin()->first - first_dim);
  const auto is_on_line = [&, dim = first_dim, size = first_size](const auto& point) {
    return point.second - size == scale * (point.first - dim);
  };
  if (scale <= 0 || scale > std::numeric_limits<int32_t>::max() ||
      !std::ranges::all_of(points, is_on_line))
    return false;
  formula.axes[index] = axis;
  formula.scales[index] = scale;
  formula.offsets[index] = first_size - scale * first_dim;
  return true;
}

bool Fit(const SizedOperand& operand, size_t index, SizeFormula& formula) {
  const int64_t rank = operand.samples.front().sources[formula.source].rank();
  if (std::cmp_less(index, rank) && FitToAxis(operand, index, static_cast<int64_t>(index), formula))
    return true;
  for (int64_t axis = 0; axis < rank; ++axis) {
    if (FitToAxis(operand, index, axis, formula)) return true;
  }
  return false;
}

std::optional<SizeFormula> FormulaFor(const SizedOperand& operand) {
  const size_t count = operand.written.size();
  const auto has_count = [&](const SizedOperand::Sample& sample) {
    return sample.sizes.size() == count;
  };
  if (!std::ranges::all_of(operand.samples, has_count)) return std::nullopt;
  SizeFormula formula{Ints(count), Ints(count), operand.samples.front().sizes};
  std::vector<size_t> varying;
  for (size_t index = 0; index < count; ++index) {
    if (std::ranges::any_of(operand.samples, [&](const SizedOperand::Sample& sample) {
          return sample.sizes[index] == kUnknownElement ||
                 sample.sizes[index] != formula.offsets[index];
        })) {
      varying.push_back(index);
    }
  }
  const SizeInput& rule = operand.rule;
  if (const auto rest = std::ranges::find(operand.written, -1);
      rule.has_one_wildcard && varying.empty() && rest != operand.written.end()) {
    varying.push_back(rest - operand.written.begin());
  }
  const size_t wildcards = !rule.wildcard ? 0 : rule.has_one_wildcard ? 1 : count;
  for (size_t source = 0; source < operand.sources.size() && varying.size() > wildcards; ++source) {
    SizeFormula fitted = formula;
    fitted.source = source;
    std::vector<size_t> left = varying;
    std::erase_if(left, [&](size_t index) { return Fit(operand, index, fitted); });
    if (left.size() > wildcards) continue;
    formula = std::move(fitted);
    varying = std::move(left);
  }
  if (varying.size() > wildcards) return std::nullopt;
  for (const size_t index : varying) formula.offsets[index] = rule.wildcard.value_or(0);
  return formula;
}

std::string IntVectorFields(DataType type, const Ints& values) {
  std::string fields = fmt::format("dtype: {} tensor_shape {{ dim {{ size: {} }} }}",
                                   DataTypeName(type), values.size());
  for (const int64_t value : values) fields += fmt::format(" {}: {}", ValueFieldOf(type), value);
  return fields;
}

std::string TypeEntry(std::string_view key, DataType type) {
  return AttrEntryText(key, "type: " + DataTypeName(type));
}

class OperandWriter {
 public:
  OperandWriter(const Graph& graph, EditSet& edits)
      : edits_(edits), named_(NodesNamedOutside(graph)) {}

  void Plan(const SizedOperand& operand, SizeFormula formula) {
    if (!operand.is_filled && formula.is_constant()) constants_[operand.edge] = formula.offsets;
    planned_.emplace_back(&operand, std::move(formula));
  }

  std::vector<std::string> Write() {
    std::vector<std::string> changes;
    for (const auto& [operand, formula] : planned_) {
      const Node& user = *operand->edge->user;
      if (!ChangeInPlace(*operand->edge)) Replace(*operand, formula);
      const std::string sizes = formula.is_constant()
                                    ? fmt::format("[{}]", fmt::join(formula.offsets, ","))
                                    : "computed sizes";
      changes.push_back(fmt::format("{} from [{}] to {}", Quoted(user.name()),
                                    fmt::join(operand->written, ","), sizes));
    }
    RemoveUnused();
    return changes;
  }

 private:
  // Changes a Const all of whose consumers want the same new value.
  bool ChangeInPlace(const Reference& edge) {
    const Node* constant = edge.target();
    if (constant == nullptr || constant->op() != "Const" || named_.contains(constant) ||
        !constants_.contains(&edge))
      return false;
    if (changed_.contains(constant)) return true;
    for (const Reference* use : UsesOf(*constant->symbol)) {
      if (use->is_data() &&
          (!constants_.contains(use) || constants_.at(use) != constants_.at(&edge)))
        return false;
    }
    const NodeSyntax syntax(*constant);
    edits_.SetContents(syntax.attr("value").Child("value").Child("tensor"),
                       IntVectorFields(constant->type->Type("dtype"), constants_.at(&edge)));
    changed_.insert(constant);
    return true;
  }

  // Adds a node above the operand's consumer, and returns the name of its output `output`.
  std::string AddNode(const NodeSyntax& user, std::string_view role, std::string_view op,
                      const std::vector<std::string>& inputs, const std::string& attrs,
                      std::string_view output = "output") {
    const Scope& scope = *user.node().scope;
    std::string name = UnusedName(scope, fmt::format("{}/{}", user.node().name(), role));
    while (!added_.insert({&scope, name}).second) name = UnusedName(scope, name + "_1");
    std::string fields = fmt::format("name: {} op: {} ", StringLiteral(name), StringLiteral(op));
    for (const std::string& input : inputs)
      fields += fmt::format("input: {} ", StringLiteral(input));
    edits_.Add(InsertNodeBefore(edits_.document(), user, fields + attrs));
    return scope.function != nullptr ? fmt::format("{}:{}:0", name, output) : name;
  }

  std::string AddConst(const NodeSyntax& user, const Reference& edge, std::string_view role,
                       DataType type, const std::string& tensor) {
    // Only an edge puts a node into the frame of a loop.
    const Node* old = edge.target();
    std::vector<std::string> controls;
    if (old != nullptr && (old->op() != "Const" || old->input_count > 0) &&
        HasFrames(*old->scope)) {
      controls.push_back(fmt::format("^{}", old->name()));
      needed_.insert(old);
    }
    return AddNode(
        user, role, "Const", controls,
        TypeEntry("dtype", type) + ' ' + AttrEntryText("value", "tensor { " + tensor + " }"));
  }

  bool HasFrames(const Scope& scope) {
    const auto [entry, is_new] = has_frames_.try_emplace(&scope);
    if (is_new)
      entry->second = std::ranges::any_of(
          scope.nodes, [](const Node* node) { return node->type->flow == FlowRole::kEnter; });
    return entry->second;
  }

  std::string AddSizes(const NodeSyntax& user, const SizedOperand& operand,
                       const SizeFormula& formula, DataType type) {
    const auto constant = [&](std::string_view role, const Ints& values) {
      return AddConst(user, *operand.edge, role, type, IntVectorFields(type, values));
    };
    if (formula.is_constant()) return constant("sizes", formula.offsets);
    const Scope& scope = *user.node().scope;
    const ScopeTensor source = operand.sources[formula.source];
    needed_.insert(source.node);
    const std::string shape =
        AddNode(user, "source_shape", "Shape", {SpellTensor(scope, source)},
                TypeEntry("T", TypeOfTensor(scope, source)) + ' ' + TypeEntry("out_type", type));
    const std::string picked =
        AddNode(user, "source_sizes", "Gather", {shape, constant("axes", formula.axes)},
                TypeEntry("Tindices", type) + ' ' + TypeEntry("Tparams", type));
    const std::string scaled =
        AddNode(user, "scaled_sizes", "Mul", {picked, constant("scales", formula.scales)},
                TypeEntry("T", type), "z");
    return AddNode(user, "sizes", "Add", {scaled, constant("offsets", formula.offsets)},
                   TypeEntry("T", type), "z");
  }

  // Returns the name of a scalar with the value that fills the operand.
  std::string FillValue(const NodeSyntax& user, const Reference& edge, DataType type) {
    const NodeSyntax filled(*edge.target());
    if (filled.node().op() == "Fill") {
      const Reference& value = filled.node().inputs()[1];
      needed_.insert(value.target());
      return filled.Of(value).String();
    }
    std::string tensor = fmt::format("dtype: {} tensor_shape {{ }}", DataTypeName(type));
    for (const Field value :
         filled.attr("value").Child("value").Child("tensor").children(ValueFieldOf(type))) {
      tensor += fmt::format(" {}: {}", value.name(), value.value_text());
    }
    return AddConst(user, edge, "fill_value", type, tensor);
  }

  void Replace(const SizedOperand& operand, const SizeFormula& formula) {
    const Reference& edge = *operand.edge;
    const NodeSyntax user(*edge.user);
    const DataType type = WithoutRef(Resolve(edge).TypeAt());
    std::string input =
        AddSizes(user, operand, formula, operand.is_filled ? DataType::kInt32 : type);
    if (operand.is_filled)
      input = AddNode(user, "filled", "Fill", {input, FillValue(user, edge, type)},
                      TypeEntry("T", type));
    edits_.SetString(user.Of(edge), input);
    replaced_.insert(&edge);
    released_.push_back(&edge);
  }

  void RemoveUnused() {
    std::unordered_map<const Node*, size_t> uses_left;
    while (!released_.empty()) {
      const Node* node = released_.back()->target();
      released_.pop_back();
      if (node == nullptr || needed_.contains(node) || named_.contains(node) ||
          MayHaveEffects(*node) || IsInputOp(node->op()))
        continue;
      const auto [left, is_new] = uses_left.try_emplace(node);
      if (is_new) left->second = UsesOf(*node->symbol).size();
      if (--left->second > 0) continue;
      edits_.Remove(*node->block);
      for (const Reference& input : node->inputs()) {
        if (!replaced_.contains(&input)) released_.push_back(&input);
      }
    }
  }

  EditSet& edits_;
  NamedNodes named_;
  std::vector<std::pair<const SizedOperand*, SizeFormula>> planned_;
  std::unordered_map<const Reference*, Ints> constants_;
  std::set<const Node*> changed_;
  std::set<const Node*> needed_;  // by the new nodes
  std::set<std::pair<const Scope*, std::string>> added_;
  std::map<const Scope*, bool> has_frames_;
  std::set<const Reference*> replaced_;
  std::vector<const Reference*>
      released_;  // edges that are gone, whose producers may now be unused
};

}  // namespace

std::vector<std::string> UpdateSizedOperands(const Graph& graph, Trace& trace, EditSet& edits) {
  OperandWriter writer(graph, edits);
  for (const SizedOperand& operand : trace.operands) {
    if (!operand.is_stale) continue;
    std::optional<SizeFormula> formula = FormulaFor(operand);
    const Source source = Resolve(*operand.edge);
    if (!formula || source.count != 1 || source.TypeAt() == DataType::kUnknown) {
      trace.obstacles.push_back(
          {operand.edge->user,
           fmt::format("has the sizes [{}], and the new ones could not be derived from its input",
                       fmt::join(operand.written, ",")),
           true});
    } else if (!formula->is_constant() || formula->offsets != operand.written) {
      writer.Plan(operand, std::move(*formula));
    }
  }
  return writer.Write();
}

}  // namespace graphdef::refactor::resize
