#include "core/rules/folder_kit.h"

namespace graphdef::rules::unreadable_checkpoint {
namespace {

// Returns false if the file is readable. One that is outside the folder has a rule of its own.
bool ReportUnreadable(const FolderFile& file, const RestoredList& needed, RuleContext& context) {
  if (!file.is_readable() && file.state != FolderFile::State::kOutside) {
    ReportAtSaver(context, fmt::format("cannot restore {}: {} {}", VariableList(needed),
                                       Printable(file.name), file.problem));
  }
  return !file.is_readable();
}

void CheckIndex(const Checkpoint& checkpoint, RuleContext& context) {
  RestoredList all;
  RestoredList lost;
  for (const RestoredTensor& tensor : context.restored()) {
    all.push_back(&tensor);
    if (tensor.lookup == RestoredTensor::Lookup::kIndexDamaged) lost.push_back(&tensor);
  }
  if (ReportUnreadable(checkpoint.index_file, all, context)) return;
  const std::string name = Printable(checkpoint.index_file.name);
  if (!lost.empty()) {
    ReportAtSaver(context, fmt::format("cannot restore {}: {} is damaged; copy it again",
                                       VariableList(lost), name));
  } else if (!checkpoint.index.damaged.empty()) {
    ReportAtSaver(context, name + " is damaged, in a part that this graph does not restore")
        .As(Severity::kWarning);
  }
}

void CheckShard(const Checkpoint& checkpoint, int32_t id, RestoredList needed,
                RuleContext& context) {
  const Shard& shard = checkpoint.shards.at(id);
  if (ReportUnreadable(shard.file, needed, context) || shard.file.size == shard.expected_size)
    return;
  const std::string sizes = fmt::format("{} has {}, but {} expects {}", Printable(shard.file.name),
                                        Counted(static_cast<long long>(shard.file.size), "byte"),
                                        Printable(checkpoint.index_file.name), shard.expected_size);
  bool fails_checksum = false;
  std::erase_if(needed, [&](const RestoredTensor* tensor) {
    return std::ranges::all_of(tensor->parts, [&](const StoredTensor* part) {
      if (part->shard != id) return true;
      const auto check = checkpoint.checks.find(part);
      fails_checksum |= check != checkpoint.checks.end() && !check->second.matches_checksum;
      return checkpoint.Holds(*part);
    });
  });
  if (!needed.empty()) {
    ReportAtSaver(context,
                  fmt::format("cannot restore {}: {}; the file was cut short or comes from "
                              "another model, so copy it again",
                              VariableList(needed), sizes));
  } else if (!fails_checksum && !context.options().verify_data &&
             checkpoint.index.damaged.empty()) {
    ReportAtSaver(context, sizes + "; `--verify-data` tells whether its weights are the right ones")
        .As(Severity::kWarning);
  }
}

void Check(RuleContext& context) {
  if (context.restored().empty()) return;
  CheckIndex(*context.checkpoint(), context);
  for (auto& [id, needed] : RestoredByShard(context)) {
    CheckShard(*context.checkpoint(), id, std::move(needed), context);
  }
}

}  // namespace

extern const Rule kRule{
    .code = "unreadable-checkpoint",
    .summary = "A checkpoint's index or shard is missing, cut short, damaged or only a pointer.",
    .remedy = {.help = "copy the checkpoint's `.index` and `.data` files again from the original "
                       "export; in a Git clone, run `git lfs pull`"},
    .explanation =
        "The restore op opens the `.index` file, and each `.data` shard that holds one of its "
        "tensors. A clone made without Git LFS has short text pointers in their place; `git lfs "
        "pull` fetches the files.\n\n"
        "It is a warning when TensorFlow may still load the model: the index is damaged only where "
        "the graph does not look, or a shard has an unexpected size but is long enough.",
    .example = R"(# The folder has no variables/variables.index.
meta_graphs {
  graph_def {
    node {
      name: "bias"
      op: "VariableV2"
      attr { key: "dtype" value { type: DT_FLOAT } }
      attr { key: "shape" value { shape { dim { size: 2 } } } }
    }
  }
  # The serialized VariableDef of "bias:0".
  collection_def { key: "variables" value { bytes_list { value: "\n\006bias:0\022\004bias" } } }
}
)",
    .check_shapes = Check,
};

}  // namespace graphdef::rules::unreadable_checkpoint
