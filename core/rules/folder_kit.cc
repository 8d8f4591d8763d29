#include "core/rules/folder_kit.h"

#include <set>
#include <utility>

namespace graphdef::rules {
namespace {

// The restore function of an object-based model without variables reads only the object graph, and
// drops it. A session prunes that read, so all it needs is that the index exists.
bool SessionReadsNothing(RuleContext& context) {
  const std::vector<RestoredTensor>& restored = context.restored();
  if (restored.size() != 1 || context.checkpoint()->index_file.size == 0) return false;
  const Node* restorer = restored.front().entry.restorer;
  return restorer != nullptr && restorer->scope->function != nullptr &&
         restorer->symbol->first_use == nullptr;
}

Finding& WeighedForSession(Finding& finding, RuleContext& context) {
  if (finding.severity != Severity::kError || !SessionReadsNothing(context)) return finding;
  finding.message += " (a session does not mind, but `tf.saved_model.load` fails)";
  return finding.As(Severity::kWarning);
}

}  // namespace

Span MetaGraphSpan(RuleContext& context, std::string_view field) {
  if (context.document().size() == 0) return {};
  const Model& model = context.model();
  const MetaGraph* meta_graph = model.tagged_meta_graph();
  if (meta_graph == nullptr && !model.meta_graphs().empty())
    meta_graph = model.meta_graphs().front();
  const Block* block = context.document().blocks().front();
  if (meta_graph != nullptr) {
    const std::vector<const Block*> fields = model.FieldsOf(*meta_graph->container, field);
    if (meta_graph->container->opener != nullptr) block = meta_graph->container->opener;
    if (!fields.empty()) block = fields.front();
  }
  const Tree tree = context.document().Parse(*block);
  return tree.field().name_span();
}

Finding& ReportAtSaver(RuleContext& context, std::string message) {
  return WeighedForSession(context.Report(MetaGraphSpan(context, "saver_def"), std::move(message)),
                           context);
}

Finding& ReportAtVariable(RuleContext& context, const RestoredTensor& tensor, std::string message) {
  const Node& node =
      tensor.entry.variable != nullptr ? *tensor.entry.variable : *tensor.entry.restorer;
  return WeighedForSession(context.Report(node, context.SpanOf(node), std::move(message)), context);
}

std::string VariableList(const RestoredList& tensors) {
  constexpr size_t kNamed = 3;
  std::set<std::string_view> keys;
  std::vector<std::string> labels;
  for (const RestoredTensor* tensor : tensors) {
    if (keys.insert(tensor->entry.key).second) labels.push_back(VariableLabel(tensor->entry));
  }
  return Joined(labels, ", ", kNamed);
}

std::map<int32_t, RestoredList> RestoredByShard(RuleContext& context) {
  std::map<int32_t, RestoredList> shards;
  for (const RestoredTensor& tensor : context.restored()) {
    for (const StoredTensor* part : tensor.parts) {
      RestoredList& tensors = shards[part->shard];
      if (tensors.empty() || tensors.back() != &tensor) tensors.push_back(&tensor);
    }
  }
  return shards;
}

}  // namespace graphdef::rules
