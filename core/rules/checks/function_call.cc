#include <utility>

#include "core/graph/ports.h"
#include "core/graph/ref_ops.h"
#include "core/rules/call_site.h"
#include "core/rules/gradients.h"
#include "core/rules/remedies.h"
#include "core/rules/rule_kit.h"
#include "core/support/digraph.h"

namespace graphdef::rules::function_call {
namespace {

// The names of the attrs (such as Tin and Tout) in which a calling op lists the argument and result
// types of the function that it calls.
struct Contract {
  std::string_view takes;
  std::string_view returns;  // Empty if the function must return exactly one tensor, of any type.
};

std::optional<Contract> ContractOf(std::string_view op, std::string_view attr) {
  if (op.starts_with("Stateless")) op.remove_prefix(9);
  if (op == "While" && (attr == "body" || attr == "cond"))
    return Contract{"T", attr == "body" ? "T" : ""};
  const bool calls = (IsPartitionedCall(op) && attr == "f") ||
                     (op == "Case" && attr == "branches") ||
                     (op == "If" && (attr == "then_branch" || attr == "else_branch"));
  return calls ? std::optional(Contract{"Tin", "Tout"}) : std::nullopt;
}

// The length of a list depends on the call, so each call costs time for each list argument.
constexpr int64_t kMaxListArguments = 1000;

bool HasTooManyLists(const Function& function) {
  return int64_t{function.arguments.list_count} + function.results.list_count > kMaxListArguments;
}

std::string BindingFault(const Call& call) {
  const OpDef& signature = call.callee->signature;
  for (const AttrDef& attr : signature.attrs) {
    const AttrValue* value = FindAttr(call.bindings, attr.name);
    if (value == nullptr && !attr.default_value)
      return fmt::format(
          "needs attr {}, which must be set inside the caller's func {{ ... }} value",
          Quoted(attr.name));
    if (value != nullptr && value->kind != AttrKind::kPlaceholder && attr.kind != AttrKind::kNone &&
        !attr.Accepts(*value)) {
      return fmt::format("takes {} for attr {}", attr.type, Quoted(attr.name));
    }
  }
  for (const std::span<const ArgDef> args : {signature.inputs, signature.outputs}) {
    for (const ArgDef& arg : args) {
      if (arg.is_list() && IsPartitionedCall(call.node->op()))
        return fmt::format("has the list argument {}, which a partitioned call cannot pass",
                           Quoted(arg.name));
      for (const std::string_view attr : {arg.type == DataType::kUnknown ? arg.type_attr : "",
                                          arg.number_attr, arg.type_list_attr}) {
        if (signature.FindAttr(attr) == nullptr || FindAttr(call.bindings, attr) != nullptr)
          continue;
        return fmt::format(
            "needs attr {} inside the func value, since TensorFlow ignores the default of an attr "
            "that sets an argument's type or length",
            Quoted(attr));
      }
    }
  }
  return "";
}

std::string TypeFault(const Ports& ports, std::string_view verb, const NodeType& type,
                      std::string_view attr) {
  if (!ports.known) return "";
  if (attr.empty())
    return ports.size() == 1
               ? ""
               : fmt::format("returns {}, but a loop's condition is one tensor", TypeList(ports));
  const AttrValue* list = type.Find(attr);
  if (list == nullptr || !AttrDef{.kind = AttrKind::kType, .is_list = true}.Accepts(*list))
    return "";
  if (ports.size() != list->size)
    return fmt::format("{} {} {}, but attr {} lists {}", verb, Counted(ports.size(), "tensor"),
                       TypeList(ports), attr, list->size);
  for (size_t i = 0; i < list->size; ++i) {
    const DataType declared = WithoutRef(ports.TypeAt(i));
    if (declared == DataType::kUnknown || declared == list->types()[i] ||
        !IsValueType(list->types()[i]))
      continue;
    return fmt::format("{} {} as {}, but attr {} lists {} at position {}", verb,
                       Quoted(ports.ArgAt(i)->def->name), ShortDataTypeName(declared), attr,
                       ShortDataTypeName(list->types()[i]), i);
  }
  return "";
}

// Judges a call that lists fewer tensors than its wide callee has, without a walk over them.
// Returns nullopt for other calls, whose checks take no longer than reading the call does.
std::optional<std::string> ShortListFault(const Ports& unbound, std::string_view verb,
                                          const NodeType& type, std::string_view attr) {
  const int64_t least = std::ssize(unbound.args) - unbound.list_count;
  if (std::cmp_less_equal(least, kWideFunction)) return std::nullopt;
  const AttrValue* list = type.Find(attr);
  if (list != nullptr && list->size >= least) return std::nullopt;
  if (unbound.known || list == nullptr) return TypeFault(unbound, verb, type, attr);
  return fmt::format("{} at least {}, but attr {} lists {}", verb, Counted(least, "tensor"), attr,
                     list->size);
}

std::string CallFault(const Call& call, const Contract& contract, const NodeType& type) {
  const Function& function = *call.callee;
  if (auto fault = ShortListFault(function.arguments, "takes", type, contract.takes)) return *fault;
  if (auto fault = ShortListFault(function.results, "returns", type, contract.returns))
    return *fault;
  std::string fault = BindingFault(call);
  if (!fault.empty()) return fault;
  const Instantiation callee(function, call.bindings, false);
  fault = TypeFault(callee.arguments(), "takes", type, contract.takes);
  return fault.empty() ? TypeFault(callee.results(), "returns", type, contract.returns) : fault;
}

void CheckNode(const Node& node, const NodeType& type, RuleContext& context) {
  if (!type.has_func_attrs) return;
  for (const Call& call : CallsOf(node, type)) {
    const std::optional<Contract> contract = ContractOf(type.op_name, call.attr);
    if (!contract || call.callee == nullptr || call.callee->signature_damaged ||
        HasTooManyAttrs(call.callee->signature))
      continue;
    // A partitioned call is quick to check, because its first list argument is already a fault.
    if (HasTooManyLists(*call.callee) && !IsPartitionedCall(type.op_name)) continue;
    const std::string fault = CallFault(call, *contract, type);
    if (fault.empty()) continue;
    Finding& finding =
        context.Report(node, CallSpan(context, call),
                       fmt::format("function {} {}", Quoted(call.callee_name), fault));
    finding.WithNote(context.SignatureSpan(*call.callee), "the function is defined here");
    if (!FrozenHandleInputs(node).empty()) finding.WithRemedy(remedies::kFixRefOps);
  }
}

// Reports each cycle among the calls for which `counts` holds, and returns whether there is one.
bool ReportCycles(const Graph& graph, const std::unordered_map<const Function*, uint32_t>& numbers,
                  bool (*counts)(const Call&), std::string_view problem, Severity severity,
                  RuleContext& context) {
  Digraph calls;
  std::vector<Call> edges;
  for (const Function* function : graph.functions) {
    calls.AddVertex();
    for (const Node* node : function->scope.nodes) {
      context.interrupt().Poll();
      if (node->damaged || !node->type->refers_to_functions()) continue;
      for (Call& call : CallsOf(*node)) {
        if (call.callee == nullptr || !counts(call)) continue;
        calls.AddEdge(numbers.at(call.callee));
        edges.push_back(std::move(call));
      }
    }
  }
  const std::vector<std::vector<uint32_t>> cycles = calls.Cycles(context.interrupt());
  for (const std::vector<uint32_t>& cycle : cycles) {
    const std::string path = CyclePath(cycle.size(), [&](size_t i) {
      return std::string(edges[cycle[i]].node->scope->function->name());
    });
    const Call& closing = edges[cycle.back()];
    context.Report(*closing.node, CallSpan(context, closing), fmt::format("{}: {}", problem, path))
        .As(severity);
  }
  return !cycles.empty();
}

void CheckRecursion(const Graph& graph,
                    const std::unordered_map<const Function*, uint32_t>& numbers,
                    RuleContext& context) {
  if (ReportCycles(graph, numbers, IsDirect,
                   "this call recurses without a condition, which crashes TensorFlow",
                   Severity::kError, context)) {
    return;
  }
  const bool has_objects = graph.meta_graph != nullptr && graph.meta_graph->object_graph != nullptr;
  if (!has_objects && context.document().kind() != FileKind::kSavedModel) return;
  // A model without objects is usually loaded into a session, which accepts recursion.
  ReportCycles(
      graph, numbers,
      [](const Call& call) { return call.by_op_name() || call.node->type->callee == nullptr; },
      "`tf.saved_model.load` refuses recursive functions, so write this as a While",
      has_objects ? Severity::kError : Severity::kWarning, context);
}

void CheckGradientCycles(const Graph& graph, RuleContext& context) {
  const std::vector<Gradient> entries = GradientsOf(graph);
  std::unordered_map<std::string_view, uint32_t> entry_of;
  for (uint32_t i = 0; i < entries.size(); ++i) entry_of.emplace(entries[i].function.text, i);
  Digraph gradients;
  std::vector<const Gradient*> edges;
  for (const Gradient& entry : entries) {
    gradients.AddVertex();
    const auto next = entry_of.find(entry.gradient.text);
    if (next == entry_of.end() || graph.FindFunction(entry.gradient.text) == nullptr) continue;
    gradients.AddEdge(next->second);
    edges.push_back(&entry);
  }
  for (const std::vector<uint32_t>& cycle : gradients.Cycles()) {
    context.Report(
        edges[cycle.back()]->gradient.span,
        "these gradients form a cycle, which Python's importer refuses: " +
            CyclePath(cycle.size(), [&](size_t i) { return edges[cycle[i]]->function.text; }));
  }
}

// Returns why some calls of `function` are not checked, or "" if all are.
std::string LimitNotice(const Function& function) {
  if (HasTooManyAttrs(function.signature)) {
    return fmt::format("this function has more than {} attrs, so its calls are not checked",
                       kMaxFunctionAttrs);
  }
  if (HasTooManyLists(function)) {
    return fmt::format(
        "this function has more than {} list arguments, so its calls by If, Case and While are not "
        "checked",
        kMaxListArguments);
  }
  return "";
}

void CheckGraph(const Graph& graph, RuleContext& context) {
  std::unordered_map<const Function*, uint32_t> numbers;
  for (const Function* function : graph.functions) {
    numbers.emplace(function, numbers.size());
    if (std::string notice = LimitNotice(*function); !notice.empty())
      context.Report(function, context.SignatureSpan(*function), std::move(notice)).AsLimitNotice();
  }
  CheckRecursion(graph, numbers, context);
  CheckGradientCycles(graph, context);
}

}  // namespace

extern const Rule kRule{
    .code = "function-call",
    .summary = "A function does not fit the node that calls it.",
    .remedy = {.help = "`graphdef-ls inspect function` shows what a function takes and returns; "
                       "make the call agree with it"},
    .explanation =
        "The functions called by PartitionedCall, If, Case and While must take and return the "
        "types "
        "that the node lists, and a While's `cond` returns one tensor. A callee's attrs go "
        "inside the `func` value. Recursion without a condition crashes TensorFlow, and "
        "Python refuses gradients that form a cycle. `tf.saved_model.load` refuses all recursion, "
        "which is an error in an object-based model and a warning in any other SavedModel.",
    .example = R"(signature {
  name: "F"
  input_arg { name: "x" type: DT_FLOAT }
  output_arg { name: "y" type: DT_FLOAT }
}
node_def { name: "again" op: "F" input: "x" }
ret { key: "y" value: "again:y:0" }
)",
    .check_node = CheckNode,
    .check_graph = CheckGraph,
};

}  // namespace graphdef::rules::function_call
