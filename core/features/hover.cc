#include "core/features/hover.h"

#include "core/features/hover/checkpoint_hover.h"
#include "core/features/hover/node_card.h"
#include "core/features/hover/release_rows.h"
#include "core/features/hover/schema_card.h"
#include "core/features/hover/weight_rows.h"
#include "core/function_item/function_item.h"
#include "core/graph/returns.h"
#include "core/inspect/tensor_text.h"
#include "core/names/name_at.h"

namespace graphdef {
namespace {

constexpr size_t kMaxFunctionLines = 40;

Card CardOfLines(std::string_view text) {
  Card card;
  while (!text.empty() && card.headings.size() < kMaxFunctionLines) {
    const std::string_view line = text.substr(0, text.find('\n'));
    card.headings.emplace_back(line);
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  if (!text.empty()) card.headings.emplace_back("...");
  return card;
}

// Describes a function. At a call, the card shows the types that the call's attrs give it.
Card FunctionCard(const Model& model, const NameUse& use) {
  if (const Node* caller = model.NodeOf(model.document().BlockAt(use.literal.begin))) {
    for (const Call& call : CallsOf(*caller)) {
      if (call.callee == use.function) return CardOfLines(DescribeCall(call));
    }
  }
  return CardOfLines(DescribeFunction(*use.function));
}

Card ReturnCard(const NameUse& use) {
  const bool is_control = use.name.kind == NameKind::kControlOutput;
  Card card{.headings = {is_control ? use.name.text
                                    : ToString(use.function->signature.outputs[use.index])}};
  card.Add(is_control ? "Control output of" : "Output of", std::string(use.function->name()));
  for (const Return& entry : ReturnsOf(*use.function)) {
    if (entry.is_control == is_control && !entry.superseded && entry.key == use.name.text) {
      card.Add(is_control ? "Runs" : "Returns", entry.value);
    }
  }
  return card;
}

std::optional<Card> NameCard(const Analysis& analysis, const NameUse& use) {
  if (use.node != nullptr) return DescribeNode(analysis, *use.node, use.port);
  const NameKind kind = use.name.kind;
  if (kind == NameKind::kNode && use.index < 0) return DescribeWeight(analysis, use.name.text);
  if (use.function == nullptr) return std::nullopt;
  if (kind == NameKind::kFunction) return FunctionCard(analysis.model(), use);
  const OpDef& signature = use.function->signature;
  const size_t count = kind == NameKind::kNode     ? signature.inputs.size()
                       : kind == NameKind::kResult ? signature.outputs.size()
                                                   : signature.control_outputs.size();
  if (use.index < 0 || static_cast<size_t>(use.index) >= count) return std::nullopt;
  if (kind != NameKind::kNode) return ReturnCard(use);
  return DescribeArgument(analysis, *use.function, signature.inputs[use.index]);
}

bool IsNodeField(Field field) {
  return field.message() != nullptr && field.message()->role == MessageRole::kNode;
}

std::optional<Card> TensorCard(const Analysis& analysis, Field tensor, const Node* node) {
  std::string value = TensorValueText(tensor);
  if (value.empty()) return std::nullopt;
  Card card{.headings = {SummarizeTensor(tensor)}};
  card.Add("Value", std::move(value));
  if (node == nullptr) return card;
  const Field attr = tensor.parent().parent();
  if (attr.Child("key").String() == "value" && IsNodeField(attr.parent())) {
    AddWeightRows(analysis, *node, card);
  }
  return card;
}

// Describes a scalar value that is not the name of a node or function. `node` is the node that
// contains `field`, or null.
std::optional<Card> ValueCard(const Analysis& analysis, Field field, const Node* node) {
  const Field parent = field.parent();
  if (parent.message() != nullptr && parent.message()->role == MessageRole::kTensor) {
    return TensorCard(analysis, parent, node);
  }
  if (node == nullptr) return std::nullopt;
  if (field.name() == "op" && IsNodeField(parent) && node->type->op != nullptr) {
    Card card = DescribeOp(*node->type);
    if (analysis.dialect() != Dialect::kOpenCv)
      AddOpHistory(node->op(), analysis.options().targets, card);
    return card;
  }
  if (field.name() == "placeholder" && node->scope->function != nullptr) {
    return DescribeAttr(&node->scope->function->signature, field.String());
  }
  for (Field entry = parent; entry; entry = entry.parent()) {
    if (entry.name() == "attr" && IsNodeField(entry.parent())) {
      const std::string key = entry.Child("key").String();
      std::optional<Card> card = DescribeAttr(node->type->op, key);
      if (card && analysis.dialect() != Dialect::kOpenCv)
        AddAttrHistory(node->op(), key, analysis.options().targets, *card);
      return card;
    }
  }
  return std::nullopt;
}

std::optional<Hover> At(Span span, std::optional<Card> card) {
  if (!card) return std::nullopt;
  return Hover{span, std::move(*card)};
}

std::optional<Hover> FieldHover(const Analysis& analysis, Offset offset) {
  const Block& block = analysis.document().BlockAt(offset);
  const Node* node = analysis.model().NodeOf(block);
  const Tree tree = analysis.document().Parse(block);
  const Field field = tree.FieldAt(offset);
  if (field == tree.root() || field.info() == nullptr) return std::nullopt;

  if (field.name_span().Touches(offset)) {
    if (node != nullptr && field == tree.field()) {
      return At(field.name_span(), DescribeNode(analysis, *node));
    }
    const MessageInfo* message =
        field == tree.field() ? block.owner().message : field.parent().message();
    if (message == nullptr) return std::nullopt;
    return At(field.name_span(), DescribeField(*message, *field.info()));
  }
  if (field.kind() == ValueKind::kMessage || !field.value_span().Touches(offset)) {
    return std::nullopt;
  }
  return At(field.value_span(), ValueCard(analysis, field, node));
}

}  // namespace

std::optional<Hover> HoverAt(const Analysis& analysis, Offset offset) {
  if (std::optional<Hover> hover = CheckpointHoverAt(analysis, offset)) return hover;
  if (const std::optional<NameUse> use = NameAt(analysis.model(), offset)) {
    return At(use->literal, NameCard(analysis, *use));
  }
  return FieldHover(analysis, offset);
}

}  // namespace graphdef
