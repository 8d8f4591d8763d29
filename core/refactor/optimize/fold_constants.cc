// Replaces the nodes whose outputs are known with constants, where that makes the file no larger.
#include <algorithm>

#include "core/evaluator/evaluate.h"
#include "core/refactor/optimize/passes.h"
#include "core/shapes/real_folding.h"

namespace graphdef::refactor::passes {
namespace {

using evaluator::Constant;

// About what a node's name, op and attrs take in a binary file. A result of this size is always
// written, since the nodes that computed it took as much.
constexpr int64_t kBytesOfNode = 64;

// Returns the bytes that the elements of a Const take in the file, at the least.
int64_t StoredBytes(const MutableNode& constant) {
  const Tensor* tensor = constant.op() == "Const" ? constant.type().TensorAttr("value") : nullptr;
  if (tensor == nullptr) return 0;
  const int64_t width = evaluator::IsReal(tensor->dtype) ? ElementSize(tensor->dtype) : 1;
  return tensor->content_size + tensor->value_count * width;
}

class ConstantFolder {
 public:
  explicit ConstantFolder(PassContext& context) : context_(context) {}

  size_t Run() {
    const Nodes sorted = context_.Analyze();
    FindWhatMustBeExact(sorted);
    for (MutableNode* node : sorted) {
      if (node->is_removed()) continue;
      context_.Update(*node);  // its inputs may have become constants
      if (IsFoldable(*node) && !FoldInferred(*node)) FoldEvaluated(*node);
    }
    return count_;
  }

 private:
  // An approximation such as Log differs from TensorFlow's in the last bit, which a Floor after it
  // can turn into a whole unit. So what a constant Floor or the like depends on must be exact.
  void FindWhatMustBeExact(const Nodes& sorted) {
    std::vector<bool> is_constant(context_.scope().id_limit());
    for (const MutableNode* node : sorted) {
      is_constant[node->id()] = evaluator::CanEvaluate(node->type()) &&
                                std::ranges::all_of(node->inputs(), [&](Output input) {
                                  return is_constant[input.node->id()] || context_.IsKnown(input);
                                });
    }
    for (auto next = sorted.rbegin(); next != sorted.rend(); ++next) {
      const MutableNode* node = *next;
      if (!is_constant[node->id()]) continue;
      if (!evaluator::IsDiscontinuous(node->type()) && !must_be_exact_.contains(node)) continue;
      for (const Output input : node->inputs()) must_be_exact_.insert(input.node);
    }
  }

  bool IsFoldable(const MutableNode& node) {
    const auto is_from_switch = [](Output input) { return IsSwitch(*input.node); };
    return context_.MayChange(node) && !node.inputs().empty() &&
           node.type().flow == FlowRole::kNone && !node.type().refers_to_functions() &&
           (node.has_users() || context_.IsKept(node)) &&
           (node.type().outputs.size() == 1 || !context_.IsKept(node)) &&
           !context_.HasEffects(node) && std::ranges::none_of(node.inputs(), is_from_switch);
  }

  // Folds what shape inference knows, such as one size of a shape that is only partly known.
  bool FoldInferred(MutableNode& node) {
    const std::optional<std::vector<evaluator::Sizes>> sizes = context_.OutputSizes(node);
    if (!sizes || sizes->empty()) return false;
    std::vector<Constant> values;
    for (int64_t port = 0; port < std::ssize(*sizes); ++port) {
      const Output output{&node, port};
      std::optional<Constant> value =
          shapes::KnownConstant(context_.ViewsOf(output), output.dtype());
      if (!value || std::ssize(value->bytes) > kBytesOfNode) return false;
      values.push_back(std::move(*value));
    }
    Replace(node, std::move(values));
    return true;
  }

  bool IsEvaluable(const MutableNode& node) {
    return evaluator::CanEvaluate(node.type()) && IsFoldable(node) &&
           std::ranges::all_of(node.inputs(),
                               [&](Output input) { return context_.IsKnown(input); });
  }

  // Returns by how much the file grows if all of `group` are folded, or nullopt if one cannot be.
  std::optional<int64_t> Growth(const Nodes& group) {
    const std::unordered_set<const MutableNode*> members(group.begin(), group.end());
    std::unordered_set<const MutableNode*> inputs;
    int64_t growth = 0;
    for (MutableNode* node : group) {
      const auto sizes = IsEvaluable(*node) ? context_.OutputSizes(*node) : std::nullopt;
      if (!sizes) return std::nullopt;
      for (int64_t port = 0; port < std::ssize(*sizes); ++port) {
        growth += evaluator::ElementCount((*sizes)[port]) * ElementSize(Output{node, port}.dtype());
      }
      growth += kBytesOfNode * (std::ssize(*sizes) - 2);
      for (const Output input : node->inputs()) inputs.insert(input.node);
    }
    for (const MutableNode* input : inputs) {
      const int64_t bytes = StoredBytes(*input);
      const auto is_member = [&](const MutableNode* user) { return members.contains(user); };
      if (bytes > kBytesOfNode / 2 && !context_.IsKept(*input) &&
          std::ranges::all_of(input->users(), is_member)) {
        growth -= bytes;
      }
    }
    return growth;
  }

  std::optional<std::vector<Constant>> Evaluated(const MutableNode& node) const {
    std::vector<Constant> inputs;
    for (const Output input : node.inputs()) {
      std::optional<Constant> value = context_.ValueOf(input);
      if (!value) return std::nullopt;
      inputs.push_back(std::move(*value));
    }
    auto outputs = evaluator::Evaluate(node.type(), inputs, *context_.OutputSizes(node));
    if (outputs && !outputs->front().is_exact && must_be_exact_.contains(&node))
      return std::nullopt;
    return outputs;
  }

  void FoldEvaluated(MutableNode& node) {
    Nodes group = {&node};
    std::optional<int64_t> growth = Growth(group);
    if (growth > 0) {
      // Several slices of one constant may together be no larger than it is.
      const MutableNode* largest = std::ranges::max(node.inputs(), {}, [](Output input) {
                                     return StoredBytes(*input.node);
                                   }).node;
      if (!tried_with_all_users_.insert(largest).second) return;
      group = largest->users();
      growth = Growth(group);
    }
    if (!growth || *growth > 0) return;
    std::vector<std::vector<Constant>> results;
    for (const MutableNode* member : group) {
      std::optional<std::vector<Constant>> outputs = Evaluated(*member);
      if (!outputs) return;
      results.push_back(std::move(*outputs));
    }
    for (size_t i = 0; i < group.size(); ++i) Replace(*group[i], std::move(results[i]));
  }

  void Replace(MutableNode& node, std::vector<Constant> values) {
    ++count_;
    MutableScope& scope = context_.scope();
    for (MutableNode* control : context_.ControlsFor(node.inputs())) node.AddControl(*control);
    for (int64_t port = 1; port < std::ssize(values); ++port) {
      if (!IsRead({&node, port})) continue;
      MutableNode& part = scope.Add({.name = node.name() + "/output_" + std::to_string(port),
                                     .op = "Const",
                                     .controls = node.controls(),
                                     .attrs = context_.ConstantAttrs(std::move(values[port])),
                                     .device = std::string(node.type().device)},
                                    &node);
      scope.ReplaceUses({&node, port}, {&part, 0});
      context_.Update(part);
    }
    node.Become("Const", {}, context_.ConstantAttrs(std::move(values[0])));
    context_.Update(node);
  }

  PassContext& context_;
  std::unordered_set<const MutableNode*> must_be_exact_;
  std::unordered_set<const MutableNode*> tried_with_all_users_;
  size_t count_ = 0;
};

}  // namespace

size_t FoldConstants(PassContext& context) { return ConstantFolder(context).Run(); }

}  // namespace graphdef::refactor::passes
