#include <map>

#include "core/rules/rule_kit.h"
#include "core/shapes/shape_inference.h"

namespace graphdef::rules::signature_mismatch {
namespace {

bool Contradict(const Shape& a, const Shape& b) {
  return !a.unknown_rank && !b.unknown_rank &&
         !std::ranges::equal(a.dims, b.dims,
                             [](int64_t x, int64_t y) { return x < 0 || y < 0 || x == y; });
}

std::string ShapeMessage(const Shape& shape) {
  std::string text = "{ ";
  for (const int64_t size : shape.dims) text += fmt::format("dim {{ size: {} }} ", size);
  return text + "}";
}

// Compares a TensorInfo with the tensor that it names. `owner` says where the TensorInfo is.
void CheckTensor(Field info, const std::string& owner, const Scope& scope, RuleContext& context) {
  for (const Field component : info.Child("composite_tensor").children("components")) {
    CheckTensor(component, owner, scope, context);
  }
  const Field sparse = info.Child("coo_sparse");
  const std::string name =
      (sparse ? sparse.Child("values_tensor_name") : info.Child("name")).String();
  const InputSpelling spelling = ParseInput(name, /*in_function=*/false);
  if (spelling.malformed || spelling.is_control) return;
  const Source source = Resolve(scope, spelling);
  if (!source.found() || source.node == nullptr) return;
  const auto report = [&](Field field, std::string_view declared, std::string_view actual,
                          std::string replacement) {
    context
        .Report(field.value_span(),
                fmt::format("{} is declared as {}, but {} is {}", owner, Printable(declared),
                            Quoted(name), Printable(actual)))
        .WithNote(context.SpanOf(*source.node), Quoted(source.node->name()) + " is defined here")
        .WithFix(
            {"Declare it as " + Printable(actual), {{field.value_span(), std::move(replacement)}}});
  };

  const DataType declared = WithoutRef(static_cast<DataType>(info.Child("dtype").Int()));
  const DataType actual = WithoutRef(source.TypeAt());
  if (IsValueType(declared) && IsValueType(actual) && declared != actual) {
    report(info.Child("dtype"), ShortDataTypeName(declared), ShortDataTypeName(actual),
           DataTypeName(actual));
  }
  // The shape of a sparse tensor is that of its dense form, which no tensor of the graph has.
  const Field shape_field = info.Child("tensor_shape");
  if (!shape_field || sparse) return;
  Arena arena;
  const Shape declared_shape = DecodeShape(shape_field, arena);
  const Shape shape = context.shapes().OutputShape(*source.node, source.first);
  if (Contradict(declared_shape, shape))
    report(shape_field, ToString(declared_shape), ToString(shape), ShapeMessage(shape));
}

void CheckSignature(Field entry, const Scope& scope, RuleContext& context) {
  const std::string signature = Quoted(entry.Child("key").String());
  for (const std::string_view side : {"input", "output"}) {
    const std::string map = fmt::format("{}s", side);
    for (const Field tensor : entry.Child("value").children(map)) {
      context.interrupt().Poll();
      const std::string owner = fmt::format("{} {} of signature {}", side,
                                            Quoted(tensor.Child("key").String()), signature);
      CheckTensor(tensor.Child("value"), owner, scope, context);
    }
  }
}

void Check(RuleContext& context) {
  for (const MetaGraph* meta_graph : context.model().meta_graphs()) {
    if (meta_graph->graph == nullptr) continue;
    for (const Block* block : context.model().FieldsOf(*meta_graph->container, "signature_def")) {
      if (block->role != BlockRole::kField || block->damaged) continue;
      const Tree tree = context.document().Parse(*block);
      CheckSignature(tree.field(), meta_graph->graph->scope, context);
    }
  }
}

}  // namespace

extern const Rule kRule{
    .code = "signature-mismatch",
    .severity = Severity::kWarning,
    .summary = "A signature gives a tensor another dtype or shape than the graph does.",
    .remedy = {.help = "`graphdef-ls inspect tensors` lists the graph's dtypes and shapes; declare "
                       "those, or name another tensor"},
    .explanation =
        "No loader compares the two. Clients build their requests from the signature, so an input "
        "is then refused or an output is misread. A dtype, a rank or a dimension that either side "
        "leaves unknown is no contradiction.",
    .example = R"(graph_def {
  node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
}
signature_def {
  key: "serving_default"
  value { inputs { key: "x" value { name: "x:0" dtype: DT_INT32 } } }
}
)",
    .check_shapes = Check,
};

}  // namespace graphdef::rules::signature_mismatch
