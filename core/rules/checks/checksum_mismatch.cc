#include "core/rules/folder_kit.h"

namespace graphdef::rules::checksum_mismatch {
namespace {

void CheckShard(const Checkpoint& checkpoint, int32_t id, const RestoredList& needed,
                RuleContext& context) {
  RestoredList corrupt;
  bool some_match = false;
  for (const RestoredTensor* tensor : needed) {
    for (const StoredTensor* part : tensor->parts) {
      if (part->shard != id) continue;
      if (!checkpoint.Holds(*part)) return;  // `unreadable-checkpoint` reports this shard.
      const auto check = checkpoint.checks.find(part);
      if (check == checkpoint.checks.end()) continue;
      some_match |= check->second.matches_checksum;
      if (!check->second.matches_checksum) corrupt.push_back(tensor);
    }
  }
  if (corrupt.empty()) return;
  const Shard& shard = checkpoint.shards.at(id);
  const bool is_foreign =
      shard.file.size != shard.expected_size || (corrupt.size() > 1 && !some_match);
  ReportAtVariable(
      context, *corrupt.front(),
      fmt::format("{} fails the checksum of {}; {}", Printable(shard.file.name),
                  VariableList(corrupt),
                  is_foreign ? "it was probably saved with another index, so copy both files from "
                               "one export"
                             : "it is damaged or comes from another export, so copy it again"));
}

void Check(RuleContext& context) {
  for (const auto& [id, needed] : RestoredByShard(context)) {
    CheckShard(*context.checkpoint(), id, needed, context);
  }
}

}  // namespace

extern const Rule kRule{
    .code = "checksum-mismatch",
    .summary = "The bytes of a restored tensor do not have the checksum that the index records.",
    .remedy = {.help = "copy or download the checkpoint's `.index` and `.data` files again, all "
                       "from one export"},
    .explanation =
        "TensorFlow checks each tensor as it restores it. This rule does the same under "
        "`--verify-data`. Without that option, it checks only the first few megabytes of a shard "
        "that is longer than its index expects.",
    .example =
        R"(# One bit of "bias" is flipped in its shard, and this is checked with --verify-data.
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

}  // namespace graphdef::rules::checksum_mismatch
