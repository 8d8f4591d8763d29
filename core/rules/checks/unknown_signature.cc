#include "core/rules/folder_kit.h"

namespace graphdef::rules::unknown_signature {
namespace {

void Check(RuleContext& context) {
  const Model& model = context.model();
  const std::string& wanted = context.options().signature;
  if (wanted.empty() || context.document().kind() != FileKind::kSavedModel) return;
  const MetaGraph* tagged = model.tagged_meta_graph();
  if (model.meta_graphs().empty() || (tagged == nullptr && !context.options().tags.empty())) return;

  std::vector<std::string> names;
  for (const MetaGraph* meta_graph : model.meta_graphs()) {
    if (tagged != nullptr && meta_graph != tagged) continue;
    for (const Block* block : model.FieldsOf(*meta_graph->container, "signature_def")) {
      const Tree tree = context.document().Parse(*block);
      const std::string name = tree.field().Child("key").String();
      if (name == wanted || tree.damaged) return;
      // Signatures such as __saved_model_init_op are for the loader, not for callers.
      if (!name.starts_with("__saved_model_")) names.push_back(Quoted(name));
    }
  }
  context.Report(MetaGraphSpan(context, "signature_def"),
                 fmt::format("no signature is named {}; {}", Quoted(wanted),
                             names.empty() ? "the model was exported without `signatures`"
                                           : "the model has " + Joined(names)));
}

}  // namespace

extern const Rule kRule{
    .code = "unknown-signature",
    .summary = "A SavedModel has no signature with the name that `--signature` asks for.",
    .remedy = {.help = "ask for a signature that `graphdef-ls inspect summary` lists, or export "
                       "again with this one in `signatures`"},
    .explanation =
        "The model loads, but every request for that signature fails. With `--tags`, the chosen "
        "meta graph must have the signature; without, any meta graph may.",
    .example = R"(# This is checked with --signature serving_default.
meta_graphs { signature_def { key: "predict" value {} } }
)",
    .check_shapes = Check,
};

}  // namespace graphdef::rules::unknown_signature
