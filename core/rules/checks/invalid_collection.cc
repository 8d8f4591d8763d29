#include <map>

#include "core/graph/serialized_names.h"
#include "core/rules/rule_kit.h"

namespace graphdef::rules::invalid_collection {
namespace {

void CheckMessages(std::string_view key, Field bytes_list, RuleContext& context) {
  const SerializedLayout& layout = *LayoutOfCollection(key);
  for (const Field value : bytes_list.children("value")) {
    context.interrupt().Poll();
    const std::string bytes = value.String();
    std::string fault = "is not a serialized " + std::string(MessageName(layout));
    if (ReadEndpoints(layout, bytes)) {
      const std::string_view missing = MissingField(layout, bytes);
      if (missing.empty()) continue;
      fault = fmt::format("is a {} with no {}", MessageName(layout), missing);
    }
    context.Report(
        value.value_span(),
        fmt::format("this entry of collection {} {}; remove it, or export the model again",
                    Quoted(key), fault));
  }
}

// Without a `saver_def`, Python builds a saver for the `variables`. Of the things that a
// `node_list` can name, that saver takes only the output of a ref variable.
bool CanBeSaved(std::string_view name, const Scope& scope) {
  const InputSpelling spelling = ParseInput(name, false);
  const Source source = Resolve(scope, spelling);
  if (!source.found()) return true;  // `unknown-endpoint` reports it.
  return spelling.index >= 0 &&
         (source.node->op().starts_with("Variable") || source.node->op() == "ReadVariableOp");
}

void CheckVariableNames(const MetaGraph& meta_graph, std::string_view key, Field node_list,
                        RuleContext& context) {
  const FieldRange names = node_list.children("value");
  if (names.size() == 0 || meta_graph.graph == nullptr || meta_graph.object_graph != nullptr)
    return;
  bool imports = true;
  if (key == "variables" && context.model().FieldsOf(*meta_graph.container, "saver_def").empty()) {
    for (const Field name : names) imports &= CanBeSaved(name.String(), meta_graph.graph->scope);
  }
  context
      .Report(node_list.name_span(),
              fmt::format("collection {} must be a bytes_list of VariableDefs, and {} "
                          "fails on this node_list; remove it, or export the model again",
                          Quoted(key), imports ? "`tf.saved_model.load`" : "every Python loader"))
      .As(imports ? Severity::kWarning : Severity::kError);
}

void CheckMetaGraph(const MetaGraph& meta_graph, RuleContext& context) {
  // As in protobuf, a later entry replaces an earlier one with the same key.
  std::map<std::string, const Block*> collections;
  for (const Block* block : context.model().FieldsOf(*meta_graph.container, "collection_def")) {
    const Tree tree = context.document().Parse(*block);
    const std::string key = tree.field().Child("key").String();
    if (LayoutOfCollection(key) != nullptr) collections[key] = block;
  }
  for (const auto& [key, block] : collections) {
    if (block->damaged) continue;
    const Tree tree = context.document().Parse(*block);
    const Field value = tree.field().Child("value");
    CheckMessages(key, value.Child("bytes_list"), context);
    if (key == "variables" || key == "local_variables") {
      CheckVariableNames(meta_graph, key, value.Child("node_list"), context);
    }
  }
}

}  // namespace

extern const Rule kRule{
    .code = "invalid-collection",
    .summary = "A well-known collection does not hold the messages that Python decodes from it.",
    .remedy = {.help =
                   "export the meta graph again, or remove the collection if no loader needs it"},
    .explanation =
        "Python's loaders decode each entry of `variables` and the other variable collections, "
        "`while_context`, `cond_context`, `queue_runners` and `savers`. They stop at bytes that "
        "are not such a message, and at a message that lacks one of its names.\n\n"
        "`tf.saved_model.load` also fails on a `node_list` under `variables` or `local_variables`. "
        "That is a warning if `import_meta_graph` still accepts it, and an error if the saver that "
        "it builds cannot take those nodes.",
    .example = R"(graph_def { node { name: "a" op: "NoOp" } }
collection_def { key: "variables" value { bytes_list { value: "weights" } } }
)",
    .check_meta_graph = CheckMetaGraph,
};

}  // namespace graphdef::rules::invalid_collection
