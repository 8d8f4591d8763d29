// `inspect checkpoint`: the keys that a graph saves and restores, and what is stored under them.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "core/checkpoint/key.h"
#include "core/checkpoint/tensor_data.h"
#include "core/inspect/checkpoint_rows.h"
#include "core/inspect/tensor_text.h"
#include "core/text/quote.h"
#include "core/text/spelling.h"
#include "server/cli/inspection.h"
#include "server/cli/output.h"
#include "server/io/model_folder.h"

namespace graphdef::commands {
namespace {

constexpr int64_t kDefaultValueLimit = 32;

class CheckpointPrinter {
 public:
  // `checkpoint` is null if there is none to read.
  CheckpointPrinter(const Arguments& arguments, const Checkpoint* checkpoint, bool has_graph)
      : checkpoint_(checkpoint),
        has_graph_(has_graph),
        wants_statistics_(arguments.Has("--statistics")),
        wants_values_(arguments.Has("--values") || arguments.Has("--limit")),
        limit_(arguments.Count("--limit").value_or(kDefaultValueLimit)) {}

  bool reads_data() const { return wants_statistics_ || wants_values_; }

  OrderedJson JsonOf(const CheckpointRow& row) const {
    const OrderedJson null;
    const CheckpointEntry& entry = row.entry;
    const std::optional<CheckpointKey> key = DecodeCheckpointKey(entry.key);
    OrderedJson slot;
    if (key && key->slot) slot = {{"optimizer", key->slot->optimizer}, {"name", key->slot->name}};
    OrderedJson json = {
        {"key", entry.key},
        {"variable", entry.variable != nullptr ? OrderedJson(entry.variable->name()) : null},
        {"name", entry.variable_name.empty() ? null : OrderedJson(entry.variable_name)},
        {"dtype", ToJson(entry.dtype)},
        {"shape", ToJson(entry.shape)},
        {"slice", entry.slice.empty() ? null : OrderedJson(entry.slice)},
        {"object", key ? OrderedJson(key->object) : null},
        {"attribute", key ? OrderedJson(key->attribute) : null},
        {"slot", slot},
        {"stored", row.stored != nullptr ? StoredJson(*row.stored) : null}};
    if (wants_statistics_) json["statistics"] = StatisticsJson(row);
    if (wants_values_) json["values"] = ValuesJson(row);
    return json;
  }

  std::vector<std::string> CellsOf(const CheckpointRow& row) const {
    const CheckpointEntry& entry = row.entry;
    std::vector<std::string> cells = {
        Shown(entry.key), entry.variable_name.empty() ? "-" : Shown(entry.variable_name),
        DataTypeText(row.stored != nullptr ? row.stored->dtype : entry.dtype),
        ToString(row.stored != nullptr ? row.stored->shape() : entry.shape)};
    if (wants_statistics_) {
      const std::optional<TensorStatistics> statistics = Statistics(row);
      cells.push_back(statistics ? ToString(*statistics) : "-");
    }
    if (wants_values_) {
      std::optional<std::vector<std::string>> values = Values(row);
      cells.push_back(
          values ? Shown(ElementsText(row.stored->dtype, row.stored->shape(), std::move(*values)))
                 : "-");
    }
    std::vector<std::string> remarks;
    if (!entry.slice.empty()) remarks.push_back("slice " + Shown(entry.slice));
    if (std::string remark = Difference(row); !remark.empty()) remarks.push_back(std::move(remark));
    cells.push_back(Joined(remarks, "; "));
    return cells;
  }

  // Returns why the row's bytes cannot be read, or "" if they can or it has none.
  std::string WhyUnreadable(const CheckpointRow& row) const {
    if (row.stored == nullptr || !row.stored->has_bytes() || checkpoint_->Holds(*row.stored))
      return "";
    const FolderFile& shard = checkpoint_->shards.at(row.stored->shard).file;
    return fmt::format("{} {}", Shown(shard.name),
                       shard.is_readable() ? "is cut short" : shard.problem);
  }

 private:
  std::string Difference(const CheckpointRow& row) const {
    if (checkpoint_ == nullptr || !has_graph_) return "";
    if (!row.is_in_graph) return "not in the graph";
    if (row.stored == nullptr) return "not stored";
    const CheckpointEntry& entry = row.entry;
    const bool shape_fits =
        entry.shape.unknown_rank ||
        std::ranges::equal(entry.shape.dims, row.stored->dims,
                           [](int64_t dim, int64_t stored) { return dim < 0 || dim == stored; });
    if (entry.dtype == row.stored->dtype && shape_fits) return "";
    return fmt::format("the graph has {} {}", DataTypeText(entry.dtype), ToString(entry.shape));
  }

  OrderedJson StoredJson(const StoredTensor& tensor) const {
    const OrderedJson null;
    return {
        {"dtype", ToJson(tensor.dtype)},
        {"shape", ToJson(tensor.shape())},
        {"file",
         tensor.has_bytes() ? OrderedJson(checkpoint_->shards.at(tensor.shard).file.name) : null},
        {"bytes", tensor.has_bytes() ? OrderedJson(tensor.size) : null}};
  }

  std::optional<TensorStatistics> Statistics(const CheckpointRow& row) const {
    return row.stored != nullptr ? StatisticsOf(*checkpoint_, {&row.stored, 1}) : std::nullopt;
  }

  std::optional<std::vector<std::string>> Values(const CheckpointRow& row) const {
    if (row.stored == nullptr) return std::nullopt;
    return ElementsOf(*checkpoint_, *row.stored, limit_ == 0 ? INT64_MAX : limit_);
  }

  OrderedJson StatisticsJson(const CheckpointRow& row) const {
    const std::optional<TensorStatistics> statistics = Statistics(row);
    if (!statistics) return nullptr;
    // Without a finite element the first three are not finite either, and JSON writes them as null.
    return {{"minimum", statistics->minimum},
            {"maximum", statistics->maximum},
            {"mean", statistics->mean()},
            {"nans", statistics->nan_count},
            {"infinities", statistics->infinity_count}};
  }

  OrderedJson ValuesJson(const CheckpointRow& row) const {
    const std::optional<std::vector<std::string>> elements = Values(row);
    if (!elements) return nullptr;
    OrderedJson values = OrderedJson::array();
    for (const std::string& element : *elements) {
      if (row.stored->dtype == DataType::kString) {
        values.push_back(element);
        continue;
      }
      const std::string text = ElementText(row.stored->dtype, element);
      const OrderedJson number = OrderedJson::parse(text, nullptr, /*allow_exceptions=*/false);
      values.push_back(number.is_discarded() ? OrderedJson(text) : number);
    }
    return values;
  }

  const Checkpoint* checkpoint_;
  bool has_graph_;
  bool wants_statistics_;
  bool wants_values_;
  int64_t limit_;
};

void KeepChosenKeys(const Arguments& arguments, std::vector<CheckpointRow>& rows) {
  const std::vector<std::string>& wanted = arguments.Values("--key");
  const auto is_named = [](const CheckpointRow& row, std::string_view name) {
    return row.entry.key == name || (!name.empty() && row.entry.variable_name == name) ||
           (row.entry.variable != nullptr && row.entry.variable->name() == name);
  };
  for (const std::string& name : wanted) {
    if (std::ranges::any_of(rows, [&](const auto& row) { return is_named(row, name); })) continue;
    Speller speller(name);
    for (const CheckpointRow& row : rows) {
      speller.Consider(row.entry.key);
      if (!row.entry.variable_name.empty()) speller.Consider(row.entry.variable_name);
    }
    throw InputError(
        fmt::format("no key or variable is named {}{}", Quoted(name), DidYouMean(speller.best())));
  }
  std::erase_if(rows, [&](const CheckpointRow& row) {
    return !wanted.empty() && std::ranges::none_of(wanted, [&](const std::string& name) {
      return is_named(row, name);
    });
  });
}

// `entries` is nullopt for a checkpoint without a graph, and `checkpoint` is null for a graph
// without a checkpoint.
int PrintRows(const Arguments& arguments, std::optional<std::vector<CheckpointEntry>> entries,
              const Checkpoint* checkpoint) {
  const std::string file = arguments.Value("FILE");
  std::string problem;
  if (checkpoint != nullptr && !checkpoint->index_file.is_readable()) {
    const FolderFile& index = std::exchange(checkpoint, nullptr)->index_file;
    problem = fmt::format("{} {}", Shown(index.name), index.problem);
  }
  const CheckpointPrinter printer(arguments, checkpoint, entries.has_value());
  if (checkpoint == nullptr && (!entries || printer.reads_data())) {
    throw InputError(
        AboutFile(file, problem.empty() ? "it has no checkpoint to read values from" : problem));
  }
  if (std::error_code error; !problem.empty() && std::filesystem::is_directory(file, error)) {
    PrintNote(AboutFile(file, "note: only the graph's side is shown: " + problem));
  }

  const CheckpointIndex no_index;
  const CheckpointIndex& index = checkpoint != nullptr ? checkpoint->index : no_index;
  std::vector<CheckpointRow> rows =
      CheckpointRows(std::move(entries).value_or(std::vector<CheckpointEntry>()), index);
  KeepChosenKeys(arguments, rows);
  std::set<std::string> problems;
  if (!index.damaged.empty())
    problems.insert("the index is damaged, so some keys are missing here");
  OrderedJson json = OrderedJson::array();
  std::vector<std::vector<std::string>> table;
  for (const CheckpointRow& row : rows) {
    problems.insert(printer.WhyUnreadable(row));
    if (WantsJson(arguments)) {
      json.push_back(printer.JsonOf(row));
    } else {
      table.push_back(printer.CellsOf(row));
    }
  }
  WantsJson(arguments) ? PrintJson(json) : PrintTable(table);
  problems.erase("");
  for (const std::string& text : problems) PrintNote(AboutFile(file, "warning: " + text));
  return printer.reads_data() && !problems.empty() ? kExitFailure : kExitClean;
}

int PrintCheckpoint(const Arguments& arguments) {
  if (const std::optional<Checkpoint> bare = ReadBareCheckpoint(arguments.Value("FILE"))) {
    return PrintRows(arguments, std::nullopt, &*bare);
  }
  const Input input = OpenGraphArgument(arguments);
  std::vector<CheckpointEntry> entries =
      CheckpointEntries(input.analysis.shapes(), MainGraph(input));
  if (entries.empty()) PrintNote("the graph has no SaveV2 or RestoreV2 with constant keys");
  if (const auto first = std::ranges::find_if(entries, &CheckpointEntry::hit_limit);
      first != entries.end()) {
    PrintNote("some entries, such as " + Quoted(first->key) +
              ", are incomplete: the variable is too many nodes away, or the slice is too long");
  }
  const auto folder = ReadModelFolder(input.origin.path, /*verify_data=*/false).folder;
  return PrintRows(arguments, std::move(entries),
                   folder != nullptr && folder->checkpoint ? &*folder->checkpoint : nullptr);
}

}  // namespace

extern const Command kInspectCheckpoint{[](Verbs& verbs) {
  AsksAboutGraph(verbs.Add("inspect checkpoint",
                           "List each checkpoint key with its variable, dtype and shape",
                           PrintCheckpoint))
      .Details(
          "If the graph has its checkpoint beside it, this shows what is really stored. FILE may "
          "also be a checkpoint without a graph: its prefix, its .index file, a shard or its "
          "folder.")
      .RepeatedOption("--key", "KEY", "Show only this key, or the variable of this name")
      .Flag("--statistics", "Show each tensor's minimum, maximum, mean, NaNs and infinities")
      .Flag("--values", "Show each tensor's first values")
      .Option("--limit", "N", "How many values to show (default: 32; 0 for all)")
      .Example("inspect checkpoint saved_model.pb")
      .Example("inspect checkpoint --key dense/bias --values train/model.ckpt-900");
}};

}  // namespace graphdef::commands
