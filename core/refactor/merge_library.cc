#include "core/refactor/merge_library.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/graph/calls.h"
#include "core/graph/model.h"
#include "core/names/name_sites.h"
#include "core/rewrite/copy_field.h"
#include "core/rewrite/source_edits.h"
#include "core/rewrite/surroundings.h"
#include "core/text/quote.h"

namespace graphdef::refactor {
namespace {

bool AreWrittenAlike(const Function& a, const Function& b) {
  const auto text_of = [](const Function& function) {
    const Document& document = function.scope.model->document();
    return document.Text(WrittenAt(document, *function.scope.container).value);
  };
  return SameTokens(text_of(a), text_of(b));
}

// Adds `fields`, whose lines have no indent and end in "\n", at the end of `container`.
void AppendTo(const Container& container, std::string_view fields, EditSet& edits) {
  const std::string_view line_end = edits.document().line_end();
  Offset end = edits.document().size();
  std::string indent;
  if (container.opener != nullptr) {
    const WrittenMessage message = WrittenAt(edits.document(), container);
    end = message.value.end - 1;
    indent = std::string(IndentBefore(edits.text(), message.begin).value_or("")) + "  ";
  }
  const std::optional<std::string_view> before = IndentBefore(edits.text(), end);
  end -= before.value_or("").size();
  fields.remove_suffix(1);
  edits.Replace({end, end}, fmt::format("{}{}{}{}", before ? "" : line_end, indent,
                                        Reindented(fields, "", indent, line_end), line_end));
}

struct Versions {
  int64_t producer = 0;
  int64_t min_consumer = 0;
  std::set<int64_t> bad_consumers;

  bool operator==(const Versions&) const = default;
};

Versions VersionsOf(const Graph& graph) {
  if (graph.versions_block == nullptr) return {};
  const Tree tree = graph.scope.model->document().Parse(*graph.versions_block);
  Versions versions{graph.producer, tree.field().Child("min_consumer").Int()};
  for (const Field bad : tree.field().children("bad_consumers")) {
    versions.bad_consumers.insert(bad.Int());
  }
  return versions;
}

}  // namespace

std::map<std::string, std::string> NamesForClashingFunctions(const Graph& graph,
                                                             const Graph& added) {
  std::multimap<const Function*, const Function*> callers;
  for (const Call& call : CallsIn(added)) {
    if (const Function* caller = call.node->scope->function) callers.emplace(call.callee, caller);
  }
  std::vector<const Function*> clashing;
  for (const Function* function : added.functions) {
    const Function* namesake = graph.FindFunction(function->name());
    if (namesake != nullptr && !AreWrittenAlike(*function, *namesake)) clashing.push_back(function);
  }
  std::map<std::string, std::string> names;
  std::set<std::string> new_names;
  while (!clashing.empty()) {
    const Function* function = clashing.back();
    clashing.pop_back();
    const std::string old_name(function->name());
    if (graph.FindFunction(old_name) == nullptr || names.contains(old_name)) continue;
    std::string name = old_name;
    for (int suffix = 1; graph.FindFunction(name) != nullptr ||
                         added.FindFunction(name) != nullptr || !new_names.insert(name).second;
         ++suffix) {
      name = fmt::format("{}_{}", old_name, suffix);
    }
    names[old_name] = name;
    // A caller that is written like its namesake now calls another function than that does.
    for (auto [entry, end] = callers.equal_range(function); entry != end; ++entry) {
      clashing.push_back(entry->second);
    }
  }
  return names;
}

std::string WithFunctionsRenamed(const Graph& graph,
                                 const std::map<std::string, std::string>& names) {
  const Model& model = *graph.scope.model;
  EditSet edits(model.document());
  for (const Block* block : model.document().blocks()) {
    ForEachSite(model, *block, [&](const NameSite& site) {
      if (site.kind != NameKind::kFunction) return;
      if (const auto name = names.find(std::string(site.name)); name != names.end()) {
        edits.SetString(site.field, site.WithName(name->second));
      }
    });
  }
  return ApplyEdits(edits.text(), edits.Finish());
}

size_t AddMissingFunctions(const Graph& graph, const Graph& added, EditSet& edits) {
  const Model& model = *added.scope.model;
  const std::string text = model.document().Text();
  std::string fields;
  const auto copy = [&](WrittenMessage message, std::string_view name) {
    fields += CopyField(text, message, name, {}, {"", "\n"}) + "\n";
  };
  size_t count = 0;
  for (const Function* function : added.functions) {
    if (graph.FindFunction(function->name()) != nullptr) continue;
    copy(WrittenAt(model.document(), *function->scope.container), "function");
    ++count;
  }
  for (const Container* library : added.libraries) {
    for (const auto& [name, key] : {std::pair("gradient", "function_name"),
                                    std::pair("registered_gradients", "gradient_func")}) {
      for (const Block* block : model.FieldsOf(*library, name)) {
        const Tree tree = model.document().Parse(*block);
        if (block->role == BlockRole::kField &&
            graph.FindFunction(tree.field().Child(key).String()) == nullptr) {
          copy(WrittenAt(tree.field()), name);
        }
      }
    }
  }
  if (fields.empty()) return 0;
  if (!graph.libraries.empty()) {
    AppendTo(*graph.libraries.back(), fields, edits);
  } else {
    fields.pop_back();
    AppendTo(*graph.scope.container,
             fmt::format("library {{\n  {}\n}}\n", Reindented(fields, "", "  ", "\n")), edits);
  }
  return count;
}

void MergeVersions(const Graph& graph, const Graph& added, EditSet& edits) {
  const Versions old = VersionsOf(graph);
  Versions merged = VersionsOf(added);
  merged.producer = std::min(merged.producer, old.producer);
  merged.min_consumer = std::max(merged.min_consumer, old.min_consumer);
  merged.bad_consumers.insert(old.bad_consumers.begin(), old.bad_consumers.end());
  if (merged == old) return;
  std::string fields = fmt::format("producer: {}", merged.producer);
  if (merged.min_consumer != 0) fields += fmt::format(" min_consumer: {}", merged.min_consumer);
  for (const int64_t bad : merged.bad_consumers) fields += fmt::format(" bad_consumers: {}", bad);
  if (graph.versions_block == nullptr) {
    return AppendTo(*graph.scope.container, fmt::format("versions {{ {} }}\n", fields), edits);
  }
  const Tree tree = edits.document().Parse(*graph.versions_block);
  edits.SetContents(tree.field(), fields);
}

}  // namespace graphdef::refactor
