// `inspect checkpoint`: the keys that a graph saves and restores.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/checkpoint/entries.h"
#include "core/checkpoint/key.h"
#include "core/text/quote.h"
#include "server/cli/inspection.h"
#include "server/cli/output.h"

namespace graphdef::commands {
namespace {

OrderedJson EntryToJson(const CheckpointEntry& entry) {
  const OrderedJson null;
  const std::optional<CheckpointKey> key = DecodeCheckpointKey(entry.key);
  OrderedJson slot;
  if (key && key->slot) slot = {{"optimizer", key->slot->optimizer}, {"name", key->slot->name}};
  return {{"key", entry.key},
          {"variable", entry.variable != nullptr ? OrderedJson(entry.variable->name()) : null},
          {"dtype", ToJson(entry.dtype)},
          {"shape", ToJson(entry.shape)},
          {"slice", entry.slice.empty() ? null : OrderedJson(entry.slice)},
          {"object", key ? OrderedJson(key->object) : null},
          {"attribute", key ? OrderedJson(key->attribute) : null},
          {"slot", slot}};
}

int PrintCheckpoint(const Arguments& arguments) {
  const Input input = OpenGraphArgument(arguments);
  const std::vector<CheckpointEntry> entries =
      CheckpointEntries(input.analysis.shapes(), MainGraph(input));
  if (entries.empty()) PrintNote("the graph has no SaveV2 or RestoreV2 with constant keys");
  if (const auto first = std::ranges::find_if(entries, &CheckpointEntry::hit_limit);
      first != entries.end()) {
    PrintNote("some entries, such as " + Quoted(first->key) +
              ", are incomplete: the variable is too many nodes away, or the slice is too long");
  }
  if (WantsJson(arguments)) {
    OrderedJson json = OrderedJson::array();
    for (const CheckpointEntry& entry : entries) json.push_back(EntryToJson(entry));
    PrintJson(json);
    return kExitClean;
  }
  std::vector<std::vector<std::string>> rows;
  for (const CheckpointEntry& entry : entries) {
    rows.push_back({Shown(entry.key),
                    entry.variable != nullptr ? Shown(entry.variable->name()) : "-",
                    DataTypeText(entry.dtype), ToString(entry.shape),
                    entry.slice.empty() ? "" : "slice " + Shown(entry.slice)});
  }
  PrintTable(rows);
  return kExitClean;
}

}  // namespace

extern const Command kInspectCheckpoint{[](Verbs& verbs) {
  AsksAboutGraph(verbs.Add("inspect checkpoint",
                           "List each checkpoint key with its variable, dtype and shape",
                           PrintCheckpoint))
      .Example("inspect checkpoint saved_model.pb");
}};

}  // namespace graphdef::commands
