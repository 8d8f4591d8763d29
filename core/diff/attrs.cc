#include "core/diff/attrs.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "core/diff/hashing.h"
#include "core/diff/names.h"
#include "core/graph/calls.h"
#include "core/graph/fetches.h"
#include "core/graph/model.h"
#include "core/inspect/tensor_text.h"
#include "core/schema/attr_equality.h"
#include "core/support/arena.h"
#include "core/text/quote.h"

namespace graphdef::diff {
namespace {

// A constant of integers or strings with more elements than this is data, not a shape or an axis.
constexpr int64_t kMostArgumentElements = 64;

// The exporter writes these from the rest of the graph, from a counter or from its own machine.
// `shared_name` is usually the node's name, so it is compared together with that.
constexpr std::string_view kDerivedAttrs[] = {"_acd_function_control_output",
                                              "_collective_manager_ids",
                                              "_gradient_op_type",
                                              "_handle_dtypes",
                                              "_handle_shapes",
                                              "_has_manual_control_dependencies",
                                              "_num_original_outputs",
                                              "_output_shapes",
                                              "_read_only_resource_inputs",
                                              "_user_specified_name",
                                              "debug_name",
                                              "shared_name"};
constexpr std::string_view kDerivedCallAttrs[] = {"T", "Tin", "Tout", "config_proto",
                                                  "output_shapes"};

// These attrs of a function change how it runs. The others are derived, or hold generated names.
constexpr std::string_view kComparedFunctionAttrs[] = {"_XlaCompile",   "_XlaMustCompile",
                                                       "_implements",   "_noinline",
                                                       "_nospecialize", "api_preferred_device"};

// Calls `visit` with each attr of `function` that is compared.
template <typename Visit>
void ForEachComparedAttr(const Function& function, const Visit& visit) {
  const Model& model = *function.scope.model;
  for (const Block* block : model.FieldsOf(*function.scope.container, "attr")) {
    const Tree tree = model.document().Parse(*block);
    const auto* name =
        std::ranges::find(kComparedFunctionAttrs, tree.field().Child("key").String());
    if (name == std::end(kComparedFunctionAttrs)) continue;
    Arena arena;
    const Attr attr = DecodeAttr(tree.field(), arena);
    if (std::ranges::count(attr.value.bools(), false) == 0) visit(*name, attr.value);
  }
}

bool IsDerived(const NodeType& type, std::string_view name) {
  if (std::ranges::count(kDerivedAttrs, name) > 0) return true;
  if (type.callee != nullptr) return false;
  if (CallKindOf(type) != CallKind::kNone) return std::ranges::count(kDerivedCallAttrs, name) > 0;
  // tf.data numbers its datasets in `metadata`.
  return name == "metadata" && type.op_name.find("Dataset") != std::string_view::npos;
}

uint64_t HashOfShape(const Shape& shape) {
  uint64_t hash = shape.unknown_rank ? 1 : 0;
  for (const int64_t dim : shape.dims) hash = Mix(hash, dim);
  return hash;
}

// Hashes all of a value but the elements of its tensors. The library's functions are compared by
// their bodies, so only the name of a missing one counts.
uint64_t HashOfSummary(const AttrValue& value, const Graph& graph) {
  uint64_t hash = Mix(static_cast<uint64_t>(value.kind), value.is_list ? 1 : 0);
  for (const std::string_view text : value.strings()) hash = HashText(text, hash);
  for (const int64_t number : value.ints()) hash = Mix(hash, number);
  for (const float number : value.floats()) hash = Mix(hash, std::bit_cast<uint32_t>(number));
  for (const bool flag : value.bools()) hash = Mix(hash, flag ? 1 : 0);
  for (const DataType type : value.types()) hash = Mix(hash, static_cast<uint64_t>(type));
  for (const Shape& shape : value.shapes()) hash = Mix(hash, HashOfShape(shape));
  for (const Tensor& tensor : value.tensors()) {
    hash = Mix(Mix(hash, static_cast<uint64_t>(tensor.dtype)),
               HashOfShape({false, tensor.shape.dims}));
  }
  for (const FuncValue& func : value.funcs()) {
    hash = HashText(graph.FindFunction(func.name) == nullptr ? func.name : "", hash);
    for (const Attr& attr : func.attrs)
      hash = Mix(HashText(attr.name, hash), HashOfSummary(attr.value, graph));
  }
  return HashText(value.placeholder(), hash);
}

bool HoldsTensors(const AttrValue& value) {
  return value.kind == AttrKind::kTensor ||
         std::ranges::any_of(value.funcs(), [](const FuncValue& func) {
           return std::ranges::any_of(func.attrs, HoldsTensors, &Attr::value);
         });
}

// Hashes the elements of every tensor in `field`. The parser's nesting limit bounds the recursion.
uint64_t HashOfElements(Field field) {
  if (field.name() == "tensor") {
    std::string elements = CanonicalElements(field);
    // A sharded saver of TensorFlow 1 writes to `_temp_<uuid>/part`.
    if (elements.size() < 64 && elements.find("_temp_") != std::string::npos)
      elements = WithoutUuids(elements);
    return HashText(elements);
  }
  uint64_t hash = 0;
  for (const Field child : field.children()) {
    if (child.kind() != ValueKind::kMessage) continue;
    const uint64_t part = HashOfElements(child);
    if (part == 0) continue;
    hash = child.name() == "attr" ? hash + HashText(child.Child("key").String(), part)
                                  : Mix(hash, part);
  }
  return hash;
}

std::string ItemsText(const AttrValue& value) {
  std::vector<std::string> items;
  for (const std::string_view text : value.strings()) items.push_back(Quoted(text));
  for (const int64_t number : value.ints()) items.push_back(std::to_string(number));
  for (const float number : value.floats()) items.push_back(FloatText(number));
  for (const bool flag : value.bools()) items.emplace_back(flag ? "true" : "false");
  for (const DataType type : value.types()) items.push_back(DataTypeName(type));
  for (const Shape& shape : value.shapes()) items.push_back(ToString(shape));
  for (const Tensor& tensor : value.tensors())
    items.push_back(ShortDataTypeName(tensor.dtype) + ToString({false, tensor.shape.dims}));
  if (items.empty() && value.size > 0) return Printable(AttrValueText(value).value_or("..."));
  return value.is_list ? fmt::format("[{}]", Joined(items)) : Joined(items);
}

std::string CalleeAttrText(const Node& node, std::string_view wanted) {
  std::string text = "unset";
  for (const Call& call : CallsOf(node)) {
    if (call.callee == nullptr) continue;
    ForEachComparedAttr(*call.callee, [&](std::string_view name, const AttrValue& value) {
      if (name == wanted) text = ItemsText(value) + " on its function";
    });
  }
  return text;
}

}  // namespace

CallKind CallKindOf(const NodeType& type) {
  if (!type.refers_to_functions()) return CallKind::kNone;
  if (type.callee != nullptr || IsPartitionedCall(type.op_name)) return CallKind::kDirect;
  const std::string_view op = type.op_name;
  if (op == "While" || op == "StatelessWhile") return CallKind::kLoop;
  const bool branches = op == "If" || op == "StatelessIf" || op == "Case" || op == "StatelessCase";
  return branches ? CallKind::kBranch : CallKind::kNone;
}

std::string_view ComparedOp(const NodeType& type) {
  const CallKind kind = CallKindOf(type);
  if (kind == CallKind::kDirect) return "PartitionedCall";
  constexpr std::string_view kStateless = "Stateless";
  const bool has_prefix = kind != CallKind::kNone && type.op_name.starts_with(kStateless);
  return type.op_name.substr(has_prefix ? kStateless.size() : 0);
}

bool IsWeight(const Node& node) {
  if (node.op() != "Const") return IsVariableOp(node.op());
  const Tensor* tensor = node.type->TensorAttr("value");
  if (tensor == nullptr) return false;
  if (tensor->shape.element_count().value_or(0) > kMostArgumentElements) return true;
  // A model that has variables keeps its weights in them, and not in its functions.
  const MetaGraph* meta_graph = node.scope->graph->meta_graph;
  if (node.scope->function != nullptr && meta_graph != nullptr) return false;
  using enum DataType;
  constexpr DataType kWeightTypes[] = {kFloat, kDouble, kHalf, kBfloat16, kQint8, kQuint8};
  return !tensor->shape.dims.empty() && std::ranges::count(kWeightTypes, tensor->dtype) > 0;
}

std::vector<ComparedAttr> AttrHasher::AttrsOf(const Node& node) {
  const NodeType& type = *node.type;
  const bool is_weight = IsWeight(node);
  std::vector<ComparedAttr> attrs;
  for (const Attr* attr : type.attrs) {
    if (IsDerived(type, attr->name)) continue;
    const AttrDef* def = type.op != nullptr ? type.op->FindAttr(attr->name) : nullptr;
    if (def != nullptr && def->default_value && *def->default_value == attr->value) continue;
    attrs.push_back({attr->name, is_weight && attr->name == "value"
                                     ? HashOfSummary(attr->value, *node.scope->graph)
                                     : HashOf(node, *attr)});
  }
  for (const Call& call : CallsOf(node)) {
    if (call.callee == nullptr) continue;
    const auto [known, is_new] = function_attrs_.try_emplace(call.callee);
    std::vector<ComparedAttr>& own = known->second;
    if (is_new) {
      ForEachComparedAttr(*call.callee, [&](std::string_view name, const AttrValue& value) {
        own.push_back({name, HashOfSummary(value, *node.scope->graph)});
      });
      std::ranges::sort(own, {}, &ComparedAttr::name);
    }
    attrs.insert(attrs.end(), own.begin(), own.end());
  }
  return attrs;
}

uint64_t AttrHasher::LabelOf(const Node& node) {
  const NodeType& type = *node.type;
  if (labels_.empty()) labels_.resize(2 * node.scope->model->types().size());
  uint64_t& label = labels_[2 * type.id + (node.scope->function != nullptr ? 1 : 0)];
  if (label == 0) {
    label = HashText(type.device, HashText(ComparedOp(type)));
    for (const ComparedAttr& attr : AttrsOf(node))
      label = Mix(HashText(attr.name, label), attr.hash);
  }
  return label;
}

uint64_t AttrHasher::HashOf(const Node& node, const Attr& attr) {
  const uint64_t summary = HashOfSummary(attr.value, *node.scope->graph);
  if (!HoldsTensors(attr.value)) return summary;
  const auto [known, is_new] = tensors_.try_emplace(&attr);
  if (is_new) {
    const Tree tree = node.scope->model->document().Parse(*node.block, {.collapse_runs = false});
    known->second = HashOfElements(tree.field().Entry("attr", attr.name).Child("value"));
  }
  return Mix(summary, known->second);
}

std::string AttrText(const Node& node, std::string_view name) {
  const AttrValue* value = node.type->Find(name);
  if (value == nullptr) return CalleeAttrText(node, name);
  if (value->kind != AttrKind::kTensor || value->is_list) return ItemsText(*value);
  const Tree tree = node.scope->model->document().Parse(*node.block);
  const std::string text =
      TensorValueText(tree.field().Entry("attr", name).Child("value").Child("tensor"));
  return text.empty() ? ItemsText(*value) : Printable(text, 80);
}

}  // namespace graphdef::diff
