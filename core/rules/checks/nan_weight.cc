#include "core/graph/constant_statistics.h"
#include "core/rules/folder_kit.h"

namespace graphdef::rules::nan_weight {
namespace {

std::string NanMessage(uint64_t count) {
  return Counted(static_cast<long long>(count), "NaN") +
         "; training probably diverged, so go back to an earlier checkpoint";
}

bool CanBeNan(DataType dtype) {
  return dtype == DataType::kFloat || dtype == DataType::kDouble || dtype == DataType::kHalf ||
         dtype == DataType::kBfloat16;
}

void CheckVariables(RuleContext& context) {
  for (const RestoredTensor& tensor : context.restored()) {
    const Checkpoint& checkpoint = *context.checkpoint();
    for (const StoredTensor* part : tensor.parts) {
      const auto check = checkpoint.checks.find(part);
      if (check == checkpoint.checks.end() || !check->second.matches_checksum ||
          check->second.nan_count == 0) {
        continue;
      }
      ReportAtVariable(context, tensor,
                       fmt::format("{} in {} has {}", VariableLabel(tensor.entry),
                                   Printable(checkpoint.shards.at(part->shard).file.name),
                                   NanMessage(check->second.nan_count)));
      break;
    }
  }
}

void CheckConstant(const Node& node, const NodeType& type, RuleContext& context) {
  if (!context.options().verify_data || node.op() != "Const") return;
  const Tensor* tensor = type.TensorAttr("value");
  // A scalar NaN is no weight: programs use one to mark missing or undefined results.
  if (tensor == nullptr || tensor->shape.dims.empty() || !CanBeNan(tensor->dtype)) return;
  const std::optional<TensorStatistics> statistics = StatisticsOfConstant(node);
  if (!statistics || statistics->nan_count == 0) return;
  context.Report(node, context.SpanOf(node),
                 fmt::format("{} has {}", Quoted(node.name()), NanMessage(statistics->nan_count)));
}

void Check(RuleContext& context) {
  if (context.options().verify_data) CheckVariables(context);
}

}  // namespace

extern const Rule kRule{
    .code = "nan-weight",
    .severity = Severity::kWarning,
    .summary = "A variable or a constant holds a NaN.",
    .remedy = {.help = "export a checkpoint from before the training diverged; `graphdef-ls "
                       "inspect checkpoint --statistics` shows which variables are affected"},
    .explanation =
        "TensorFlow loads such a model, and the NaN then spreads to its outputs. This rule runs "
        "only under `--verify-data`. It reads every restored variable, and every `Const` that is "
        "not a scalar. `graphdef-ls inspect checkpoint --statistics` shows more of each variable.",
    .example = R"(# This is checked with --verify-data.
node {
  name: "bias"
  op: "Const"
  attr { key: "dtype" value { type: DT_FLOAT } }
  attr {
    key: "value"
    value { tensor { dtype: DT_FLOAT tensor_shape { dim { size: 2 } } float_val: [1, nan] } }
  }
}
)",
    .check_node = CheckConstant,
    .check_shapes = Check,
};

}  // namespace graphdef::rules::nan_weight
