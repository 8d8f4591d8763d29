#include "core/rules/opencv.h"
#include "core/graph/calls.h"

#include <algorithm>

#include "core/opencv/layer.h"
#include "core/rules/folder_kit.h"
#include "core/rules/remedies.h"
#include "core/rules/rule_kit.h"
#include "core/shapes/shape_inference.h"

namespace graphdef {
namespace {

using opencv::IsOneOf;

bool HasUnresolvedInput(const Scope& scope) {
  return std::ranges::any_of(scope.nodes, [](const Node* node) {
    return std::ranges::any_of(node->inputs(),
                               [](const Reference& input) { return !input.symbol->is_defined(); });
  });
}

// Returns what a node of this op is, if only a graph that is not frozen has one.
std::string_view TrainingRole(std::string_view op) {
  if (IsOneOf(op, {"Variable", "VariableV2", "VarHandleOp"})) return "a variable";
  if (IsOneOf(op, {"FIFOQueue", "FIFOQueueV2", "PaddingFIFOQueue", "PaddingFIFOQueueV2",
                   "RandomShuffleQueue", "RandomShuffleQueueV2"})) {
    return "an input queue";
  }
  return op == "IteratorGetNext" ? "an input pipeline" : "";
}

// Returns null if the rule's own remedy, which is written for TensorFlow, holds for OpenCV too.
const Remedy* OpenCvRemedy(const opencv::Fault& fault) {
  static constexpr Remedy kInputs{
      .help = "add or remove inputs; most layers take their data first, and then their constants"};
  static constexpr Remedy kAttr{.help = "add the attr; OpenCV does not use TensorFlow's defaults"};
  static constexpr Remedy kPort{.help = "write the input as the node's name alone"};
  static constexpr Remedy kConstant{
      .help = "name another constant, or store this one as the message says; OpenCV has no Cast"};
  static constexpr Remedy kRewrite{
      .help =
          "build this step from layers that OpenCV has, or cut the graph before it with "
          "`graphdef-ls edit extract`"};
  static constexpr Remedy kInline{
      .help = "OpenCV calls no functions; `graphdef-ls edit inline` puts their nodes in the graph"};
  const bool is_call = IsPartitionedCall(fault.node->op()) ||
                       fault.node->scope->graph->FindFunction(fault.node->op()) != nullptr;
  if (fault.code == "unknown-op" && is_call) return &kInline;
  if (fault.code == "input-count") return &kInputs;
  if (fault.code == "missing-attr") return &kAttr;
  if (fault.code == "output-index") return &kPort;
  if (fault.code == "type-mismatch") return &kConstant;
  if (fault.code == "unknown-op" && fault.level != opencv::Fault::Level::kUnchecked)
    return fault.replacement.empty() ? &kRewrite : &remedies::kInMessage;
  if (fault.code == "attr-value") return &remedies::kInMessage;
  return nullptr;
}

Span SpanOfFault(const opencv::Fault& fault, RuleContext& context) {
  if (fault.input != nullptr) return context.SpanOf(*fault.input);
  const NodeSyntax& syntax = context.Syntax(*fault.node);
  return fault.attr.empty() ? syntax.op().value_span() : syntax.AttrValueSpan(fault.attr);
}

}  // namespace

bool IsOpenCvOnly(const NodeType& type) {
  return IsOneOf(type.op_name, {"PriorBox", "DetectionOutput", "Flatten", "L2Normalize"}) ||
         type.FindWritten("loc_pred_transposed") != nullptr;
}

bool LooksLikeOpenCv(const Model& model) {
  if (model.document().kind() != FileKind::kGraph) return false;
  const Graph& graph = *model.main_graph();
  const bool is_bare = graph.versions_block == nullptr && graph.functions.empty();
  size_t need_type = 0;
  size_t lack_type = 0;
  for (const auto& [type, nodes] : model.types()) {
    if (nodes == 0) continue;
    if (type->origin == OpOrigin::kUnknown && IsOpenCvOnly(*type)) return true;
    if (!is_bare || type->op == nullptr) continue;
    if (type->FindWritten("loc_pred_transposed") != nullptr) return true;
    if (type->op->FindAttr("T") == nullptr) continue;
    need_type += nodes;
    if (type->FindWritten("T") == nullptr) lack_type += nodes;
  }
  return need_type >= 10 && lack_type * 10 >= need_type * 9 && HasUnresolvedInput(graph.scope);
}

bool GoesWithWeights(const Model& model, const Weights& weights) {
  if (model.document().kind() != FileKind::kGraph) return false;
  const Graph& graph = *model.main_graph();
  if (graph.versions_block == nullptr) return true;
  size_t have_type = 0;
  size_t lack_type = 0;
  for (const auto& [type, nodes] : model.types()) {
    if (type->op == nullptr || type->op->FindAttr("T") == nullptr) continue;
    (type->FindWritten("T") != nullptr ? have_type : lack_type) += nodes;
  }
  return lack_type > have_type || std::ranges::any_of(weights, [&](const auto& entry) {
           const Symbol* symbol = graph.scope.FindSymbol(entry.first);
           if (!entry.second.is_constant || symbol == nullptr) return false;
           if (symbol->node == nullptr) return symbol->first_use != nullptr;
           return symbol->node->op() == "Const" &&
                  symbol->node->type->FindWritten("value") == nullptr;
         });
}

bool MayStartWithWeight(std::string_view op) {
  return IsOneOf(
      op, {"Add", "AddN", "AddV2", "BatchMatMul", "Concat", "ConcatV2", "Conv2DBackpropInput",
           "Identity", "MatMul", "Mul", "Pack", "RealDiv", "Split", "Sub"});
}

std::optional<Finding> FindUnfrozenGraph(RuleContext& context) {
  if (!context.is_opencv()) return std::nullopt;
  const FileKind kind = context.document().kind();
  if (kind == FileKind::kSavedModel || kind == FileKind::kMetaGraph) {
    return Finding{.code = "unfrozen-graph",
                   .span = rules::MetaGraphSpan(context, "meta_info_def"),
                   .message = fmt::format("OpenCV reads only a frozen GraphDef, and this is a {}",
                                          KindName(kind))};
  }
  if (kind != FileKind::kGraph) return std::nullopt;
  for (const Node* node : context.model().main_graph()->scope.nodes) {
    const std::string_view role = node->damaged ? "" : TrainingRole(node->op());
    if (role.empty()) continue;
    return Finding{.code = "unfrozen-graph",
                   .span = context.Syntax(*node).op().value_span(),
                   .message = fmt::format(
                       "OpenCV reads only a frozen graph, and this is a training graph: {} is {}",
                       Quoted(node->name()), role),
                   .node = std::string(node->name())};
  }
  return std::nullopt;
}

void ReportOpenCvFaults(RuleContext& context) {
  using Level = opencv::Fault::Level;
  for (const opencv::Fault& fault : context.shapes().opencv_net().faults) {
    if (fault.code != context.rule->code) continue;
    context.interrupt().Poll();
    Finding& finding = context.Report(*fault.node, SpanOfFault(fault, context), fault.message);
    if (const Remedy* remedy = OpenCvRemedy(fault)) finding.WithRemedy(*remedy);
    if (fault.level == Level::kSuspect) finding.As(Severity::kWarning);
    if (fault.level == Level::kHarmless) finding.As(Severity::kInfo);
    if (fault.level == Level::kUnchecked) finding.AsLimitNotice();
    if (!fault.replacement.empty())
      finding.WithFix(rules::ChangeTo(finding.span, fault.replacement));
    for (const Reference* input : fault.related) {
      if (const Node* node = input->target())
        finding.WithNote(context.SpanOf(*node), Quoted(node->name()) + " is defined here");
    }
    if (fault.input == nullptr) continue;
    if (fault.code == "control-input-order") {
      finding.WithFix(
          {"Remove the control input",
           {RemoveField(context.document(), context.Syntax(*fault.node).Of(*fault.input))}});
    } else if (fault.code == "unknown-input" && !fault.input->symbol->is_defined()) {
      const std::string name = context.suggester().InputName(*fault.input);
      rules::Suggest(finding, context, *fault.node->scope, name, name);
    }
  }
}

}  // namespace graphdef
