#include <unordered_set>

#include "core/rules/bound_attrs.h"
#include "core/rules/rule_kit.h"

namespace graphdef::rules::invalid_signature {
namespace {

std::string FaultOf(const ArgDef& arg, const Function& function, BoundAttrs& bound) {
  if (!IsValidNodeName(arg.name))
    return "must have a valid node name, because TensorFlow creates a node for it";
  if (arg.type == DataType::kUnknown && arg.type_attr.empty() && arg.type_list_attr.empty())
    return "has no type, type_attr or type_list_attr";
  for (const std::string_view attr :
       {arg.type == DataType::kUnknown ? arg.type_attr : "", arg.number_attr, arg.type_list_attr}) {
    if (!attr.empty() && !bound.Has(function, attr))
      return fmt::format(
          "depends on attr {}, which the signature does not declare and no caller gives",
          Quoted(attr));
  }
  return "";
}

void CheckArgs(const Function& function, std::span<const ArgDef> args, std::string_view part,
               BoundAttrs& bound, RuleContext& context) {
  std::unordered_set<std::string_view> names;
  for (size_t i = 0; i < args.size(); ++i) {
    const std::string fault =
        names.insert(args[i].name).second ? FaultOf(args[i], function, bound) : "is declared twice";
    if (!fault.empty()) {
      context.Report(&function, context.SignatureSpan(function, part, i),
                     fmt::format("{} {} {}", part, Quoted(args[i].name), fault));
    } else if (args[i].is_ref && part == "input_arg") {
      context
          .Report(&function, context.SignatureSpan(function, part, i),
                  fmt::format("input_arg {} is a ref, so a call fails unless Grappler inlines it "
                              "and the body only reads the value; remove is_ref, or pass a "
                              "DT_RESOURCE handle",
                              Quoted(args[i].name)))
          .As(Severity::kWarning);
    }
  }
}

void CheckGraph(const Graph& graph, RuleContext& context) {
  BoundAttrs bound(graph);
  for (const Function* function : graph.functions) {
    context.interrupt().Poll();
    if (function->signature_damaged) continue;
    const OpDef& signature = function->signature;
    CheckArgs(*function, signature.inputs, "input_arg", bound, context);
    CheckArgs(*function, signature.outputs, "output_arg", bound, context);
    for (size_t i = 0; i < signature.attrs.size(); ++i) {
      const AttrDef& attr = signature.attrs[i];
      const bool is_first = signature.FindAttr(attr.name) == &attr;
      if (is_first && attr.kind != AttrKind::kNone) continue;
      context.Report(function, context.SignatureSpan(*function, "attr", i),
                     is_first
                         ? fmt::format("attr {} has type {}, but the types are string, int, float, "
                                       "bool, type, shape, tensor, func and list(...) of those",
                                       Quoted(attr.name), Quoted(attr.type))
                         : fmt::format("attr {} is declared twice", Quoted(attr.name)));
    }
  }
}

void CheckScope(const Scope& scope, RuleContext& context) {
  if (context.instantiation == nullptr) return;
  const Ports& arguments = context.instantiation->arguments();
  for (size_t i = 0; arguments.known && i < arguments.args.size(); ++i) {
    if (arguments.args[i].count != 0) continue;
    context.Report(scope.function, context.SignatureSpan(*scope.function, "input_arg", i),
                   fmt::format("input_arg {} is an empty list, which TensorFlow cannot instantiate",
                               Quoted(arguments.args[i].def->name)));
  }
}

}  // namespace

extern const Rule kRule{
    .code = "invalid-signature",
    .summary = "A function's signature cannot be instantiated.",
    .remedy = {.help = "give each argument a name of its own and a type, and declare the attrs "
                       "that the types use"},
    .explanation =
        "Two inputs, outputs or attrs share a name, an argument has an invalid name or no "
        "type, its type or length comes from an attr that is neither declared nor passed by a "
        "caller, an attr has an "
        "unknown type, or a call makes a list argument empty.\n\n"
        "An input with `is_ref` is a warning: the runtime cannot pass a ref to a function, but "
        "Grappler may inline the call first.",
    .example = R"(signature {
  name: "F"
  input_arg { name: "x" type_attr: "T" }
}
)",
    .check_scope = CheckScope,
    .check_graph = CheckGraph,
};

}  // namespace graphdef::rules::invalid_signature
