#include "core/rules/folder_kit.h"
#include "core/schema/schema.h"

namespace graphdef::rules::missing_graph {
namespace {

constexpr Remedy kPackage{
    .help = "`graphdef-ls edit package` wraps a frozen graph as a SavedModel with a signature"};

// Returns why the file holds no meta graph, as words that follow its name.
std::string WhatItHolds(const FolderFile& file, const Document& document) {
  if (document.size() == 0) {
    if (!file.is_readable()) return file.problem;
    if (file.size == 0) return "is empty; the export or the copy was probably interrupted";
  }
  if (document.size() == 0 || document.kind() == FileKind::kForeign) {
    return "holds no TensorFlow graph, but some other message, such as a label map; export the "
           "model again";
  }
  if (document.kind() == FileKind::kSavedModel)
    return "has no `meta_graphs`; export the model again";
  return fmt::format("holds a {}, not a SavedModel; renaming a graph does not make it one",
                     KindName(document.kind()));
}

void Check(RuleContext& context) {
  const ModelFolder* folder = context.options().folder.get();
  if (folder == nullptr || !folder->is_saved_model) return;
  const Document& document = context.document();
  std::string problem;
  if (document.kind() != FileKind::kSavedModel || context.model().meta_graphs().empty()) {
    problem = WhatItHolds(folder->graph, document);
  } else if (folder->graph.size > 0) {  // In an editor, the file may not have been saved yet.
    problem = folder->graph.problem;
  }
  if (problem.empty()) return;
  Finding& finding = context.Report(MetaGraphSpan(context, "meta_info_def"),
                                    fmt::format("{} {}", folder->graph.name, problem));
  const bool is_graph =
      document.kind() == FileKind::kGraph || document.kind() == FileKind::kMetaGraph;
  if (is_graph && document.size() > 0) finding.WithRemedy(kPackage);
}

}  // namespace

extern const Rule kRule{
    .code = "missing-graph",
    .summary = "A SavedModel's folder has no graph that a loader can read.",
    .remedy = {.help = "take `saved_model.pb` from the original export; `graphdef-ls convert` "
                       "turns text into binary and back"},
    .explanation =
        "A loader reads `saved_model.pb` as a binary SavedModel, or else `saved_model.pbtxt` as a "
        "text one. This rule reports a folder that has a model's `variables` but neither file, and "
        "a file that is empty, is in the other format, or holds another message. The usual case is "
        "a frozen graph that was renamed.",
    .example = R"(# This is the saved_model.pbtxt of a folder.
node { name: "a" op: "NoOp" }
)",
    .for_opencv = true,
    .check_shapes = Check,
};

}  // namespace graphdef::rules::missing_graph
