#include "core/graph/outputs.h"
#include "core/rules/rule_kit.h"

namespace graphdef::rules::missing_signature {
namespace {

void CheckMetaGraph(const MetaGraph& meta_graph, RuleContext& context) {
  // With --signature, unknown-signature reports this as an error.
  if (meta_graph.graph == nullptr || !IsServed(*meta_graph.graph) ||
      !context.options().signature.empty())
    return;
  const Model& model = context.model();
  for (const Block* block : model.FieldsOf(*meta_graph.container, "signature_def")) {
    const Tree tree = context.document().Parse(*block);
    if (tree.damaged || !tree.field().Child("key").String().starts_with("__saved_model_")) return;
  }
  for (const Block* block : model.FieldsOf(*meta_graph.container, "meta_info_def")) {
    const Tree tree = context.document().Parse(*block);
    for (const Field tag : tree.field().children("tags")) {
      if (tag.String() != "serve") continue;
      context.Report(tag.value_span(),
                     "this graph is tagged \"serve\" but has no signature, so a server has nothing "
                     "to call");
      return;
    }
  }
}

}  // namespace

extern const Rule kRule{
    .code = "missing-signature",
    .severity = Severity::kInfo,
    .summary = "A SavedModel's `serve` graph has no signature.",
    .remedy =
        {.help = "`graphdef-ls edit package` adds a signature; or export again with `signatures=`"},
    .explanation =
        "Python can still load such a model and call its functions, so this is only an `info`. "
        "With `--signature`, it is the error `unknown-signature` instead.",
    .example = R"(meta_graphs {
  meta_info_def { tags: "serve" }
  graph_def { node { name: "a" op: "NoOp" } }
}
)",
    .check_meta_graph = CheckMetaGraph,
};

}  // namespace graphdef::rules::missing_signature
