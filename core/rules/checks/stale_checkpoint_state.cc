#include "core/rules/folder_kit.h"

namespace graphdef::rules::stale_checkpoint_state {
namespace {

void Check(RuleContext& context) {
  const ModelFolder* folder = context.options().folder.get();
  if (folder == nullptr || !folder->latest || folder->latest->is_readable()) return;
  ReportAtSaver(context,
                fmt::format("the file `checkpoint` names {} as the latest checkpoint, which {}",
                            Quoted(folder->latest->name), folder->latest->problem));
}

}  // namespace

extern const Rule kRule{
    .code = "stale-checkpoint-state",
    .severity = Severity::kWarning,
    .summary = "The `checkpoint` file names a checkpoint that is not in its folder.",
    .remedy = {.help = "set `model_checkpoint_path` in the `checkpoint` file to a prefix in that "
                       "folder, without a directory"},
    .explanation =
        "`tf.train.latest_checkpoint` reads `model_checkpoint_path` from that file, and returns "
        "`None` if nothing is there. The path is often absolute, so it goes stale when the folder "
        "is moved. Restoring by an explicit prefix still works.",
    .example =
        R"(# This is model.ckpt.meta, and `checkpoint` has model_checkpoint_path: "/train/model.ckpt".
graph_def {}
)",
    .check_shapes = Check,
};

}  // namespace graphdef::rules::stale_checkpoint_state
