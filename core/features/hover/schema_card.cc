#include "core/features/hover/schema_card.h"

#include <fmt/core.h>

#include <array>
#include <vector>

#include "core/features/support/field_type.h"
#include "core/schema/op_marks.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

constexpr size_t kMaxOpAttrs = 24;
constexpr size_t kMaxAllowedValues = 32;

struct Explanation {
  std::string_view subject;
  std::string_view text;
};

constexpr auto kFields = std::to_array<Explanation>({
    {"GraphDef.library", "The functions that nodes may call."},
    {"GraphDef.versions", "Which versions of TensorFlow wrote this graph and may load it."},
    {"NodeDef.name", "Unique in its graph or function. Slashes separate name scopes."},
    {"NodeDef.op", "A registered op, or a function of the library."},
    {"NodeDef.input",
     "`node`, `node:1` or, in a function, `argument` or `node:output:0`. A control input, `^node`, "
     "only orders the two nodes, and comes after all data inputs."},
    {"NodeDef.device", "Where the node should run, such as `/job:worker/device:GPU:0`."},
    {"NodeDef.attr", "One attr of the op. An attr that has a default may be omitted."},
    {"NodeDef.experimental_debug_info", "The original nodes that this node was derived from."},
    {"AttrValue.placeholder", "Stands for an attr of the enclosing function."},
    {"AttrValue.func", "A function of the library, with values for its attrs."},
    {"TensorProto.tensor_content", "All elements as little-endian bytes, in row-major order."},
    {"TensorProto.half_val", "The bit patterns of 16-bit floats."},
    {"TensorShapeProto.unknown_rank", "If true, there must be no `dim`. A scalar has neither."},
    {"Dim.size", "-1 means unknown."},
    {"FunctionDef.signature", "The function's name, arguments and attrs."},
    {"FunctionDef.ret", "Maps an output argument to the tensor that it returns."},
    {"FunctionDef.control_ret", "Maps a control output to a node that must run on every call."},
    {"MetaGraphDef.signature_def", "A named way to run the graph: what to feed and to fetch."},
    {"MetaGraphDef.collection_def", "A named list, such as the variables or the training op."},
    {"MetaGraphDef.saver_def", "The nodes that write and restore checkpoints."},
    {"MetaGraphDef.object_graph_def", "The saved Python objects; a `node_id` indexes its `nodes`."},
    {"MetaInfoDef.stripped_op_list", "The signatures of the ops that the graph uses."},
    {"VersionDef.producer", "The GraphDef version of the TensorFlow that wrote the graph."},
    {"VersionDef.min_consumer", "The lowest GraphDef version that may load it."},
});

constexpr auto kRuntimeAttrs = std::to_array<Explanation>({
    {"_class", "Each `loc:@node` places this node on the same device as the named node."},
    {"_output_shapes", "The shape of each output, as inferred when the graph was exported."},
    {"_user_specified_name", "The name that the input had in Python."},
});

bool Explain(std::span<const Explanation> table, std::string_view subject, Card& card) {
  for (const Explanation& row : table) {
    if (row.subject != subject) continue;
    card.Add("", "", std::string(row.text));
    return true;
  }
  return false;
}

std::vector<std::string> ItemTexts(const AttrValue& value) {
  std::vector<std::string> items;
  for (const std::string_view item : value.strings()) items.push_back(Quoted(item));
  for (const int64_t item : value.ints()) items.push_back(std::to_string(item));
  for (const float item : value.floats()) items.push_back(fmt::format("{}", item));
  for (const bool item : value.bools()) items.emplace_back(item ? "true" : "false");
  for (const DataType item : value.types()) items.push_back(DataTypeName(item));
  for (const Shape& item : value.shapes()) items.push_back(ToString(item));
  for (const FuncValue& item : value.funcs()) items.push_back(Quoted(item.name));
  for (const Tensor& item : value.tensors()) {
    items.push_back(ShortDataTypeName(item.dtype) + " " + ToString(item.shape));
  }
  return items;
}

// Returns text such as `dilations: list(int) = [1, 1, 1, 1]`.
std::string Declaration(const AttrDef& attr) {
  std::string text = fmt::format("{}: {}", attr.name, attr.type);
  if (attr.minimum) text += fmt::format("{} >= {}", attr.is_list ? ", length" : "", *attr.minimum);
  if (attr.default_value) {
    const std::string items = Joined(ItemTexts(*attr.default_value));
    text += attr.is_list ? " = [" + items + "]" : " = " + items;
  }
  return text;
}

Card::Row GovernedArguments(const OpDef& op, std::string_view attr) {
  Card::Row row{.label = "Applies to"};
  for (const std::span<const ArgDef> args : {op.inputs, op.outputs}) {
    for (const ArgDef& arg : args) {
      if (arg.type_attr != attr && arg.number_attr != attr && arg.type_list_attr != attr) continue;
      if (row.Admit()) row.items.push_back({ToString(arg)});
    }
  }
  return row;
}

std::string PageOf(const OpDef& op) {
  if (!IsInRawOps(op.name)) return "";
  return fmt::format("https://www.tensorflow.org/api_docs/python/tf/raw_ops/{}", op.name);
}

}  // namespace

Card DescribeOp(const NodeType& type) {
  const OpDef& op = *type.op;
  Card card{.headings = {ToString(op)}, .link = PageOf(op)};
  Card::Row attrs{.label = "Attrs", .as_list = true};
  for (const AttrDef& attr : op.attrs.first(std::min(op.attrs.size(), kMaxOpAttrs))) {
    attrs.items.push_back({Declaration(attr)});
  }
  attrs.omitted = op.attrs.size() - attrs.items.size();
  card.rows.push_back(std::move(attrs));
  if (op.is_stateful) card.Add("", "", "Stateful.");
  if (op.deprecated_since) {
    card.Add("", "", fmt::format("Removed in GraphDef version {}.", *op.deprecated_since));
  }
  if (type.origin == OpOrigin::kDeclaredInFile) {
    card.Add("", "", "A custom op, as this file's `stripped_op_list` declares it.");
  }
  return card;
}

std::optional<Card> DescribeAttr(const OpDef* op, std::string_view name) {
  const AttrDef* attr = op != nullptr ? op->FindAttr(name) : nullptr;
  if (attr == nullptr) {
    Card card{.headings = {std::string(name)}};
    return Explain(kRuntimeAttrs, name, card) ? std::optional(card) : std::nullopt;
  }
  Card card{.headings = {Declaration(*attr)}, .link = PageOf(*op)};
  card.Add(attr->default_value ? "Optional attr of" : "Required attr of", std::string(op->name));
  if (attr->allowed.size > 0) {
    card.Add("Allowed", Joined(ItemTexts(attr->allowed), ", ", kMaxAllowedValues));
  }
  card.rows.push_back(GovernedArguments(*op, name));
  return card;
}

Card DescribeField(const MessageInfo& message, const FieldInfo& field) {
  Card card{
      .headings = {fmt::format("{} {} = {}", FieldTypeName(field), field.name, field.number)}};
  Explain(kFields, message.name + "." + field.name, card);
  card.Add("Field of", message.full_name);
  Card::Row alternatives{.label = "Excludes"};
  for (const FieldInfo& other : message.fields) {
    if (field.oneof < 0 || other.oneof != field.oneof || &other == &field) continue;
    if (alternatives.Admit()) alternatives.items.push_back({other.name});
  }
  card.rows.push_back(std::move(alternatives));
  return card;
}

}  // namespace graphdef
