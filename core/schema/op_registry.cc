#include "core/schema/op_registry.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <mutex>
#include <unordered_map>

#include "core/schema/embedded.h"
#include "core/schema/op_marks.h"
#include "core/schema/release.h"
#include "core/schema/schema.h"
#include "core/support/arena.h"
#include "core/support/input_error.h"
#include "core/syntax/parser.h"
#include "core/text/encoding.h"

namespace graphdef {
namespace {

// Returns whether a node that is written for `older` is also complete for `newer`. TensorFlow
// promises this for all but its experimental and internal ops.
bool IsCompatible(const OpDef& older, const OpDef& newer) {
  const auto same_arg = [](const ArgDef& a, const ArgDef& b) {
    return a.name == b.name && a.is_list() == b.is_list() &&
           (a.type == b.type || b.type == DataType::kUnknown);
  };
  return std::ranges::equal(older.inputs, newer.inputs, same_arg) &&
         std::ranges::equal(older.outputs, newer.outputs, same_arg) &&
         std::ranges::all_of(newer.attrs, [&](const AttrDef& attr) {
           const AttrDef* old_attr = older.FindAttr(attr.name);
           return old_attr != nullptr ? old_attr->type == attr.type
                                      : attr.default_value.has_value();
         });
}

int32_t GraphDefVersion(std::string_view op_list) {
  return std::atoi(std::string(OpListHeader(op_list, "graph-def-version")).c_str());
}

class BuiltinOps {
 public:
  static BuiltinOps& Get() {
    static auto* const ops = new BuiltinOps();
    return *ops;
  }

  const OpDef* Find(std::string_view name) {
    Entry* it = EntryOf(name);
    if (it == nullptr) return nullptr;
    const std::lock_guard lock(mutex_);
    if (it->op == nullptr) {
      const Tree tree = ParseMessage(it->line, FindMessage("OpList"));
      it->op = &(arena_.New<OpDef>() = DecodeOpDef(tree.field(), arena_));
    }
    return it->op;
  }

  // Returns the op's line in the embedded op list, including any trailing comment such as `# test`.
  // Returns "" for an unknown op.
  std::string_view LineOf(std::string_view name) {
    const Entry* entry = EntryOf(name);
    return entry != nullptr ? entry->line : "";
  }

  void AppendNames(std::vector<std::string_view>& names) const {
    for (const Entry& entry : entries_) names.push_back(entry.name);
  }

 private:
  struct Entry {
    std::string_view name;
    std::string_view line;
    const OpDef* op = nullptr;
  };

  BuiltinOps() {
    constexpr std::string_view kPrefix = "op { name: \"";
    for (std::string_view rest = EmbeddedOps(); !rest.empty();) {
      const std::string_view line = rest.substr(0, rest.find('\n') + 1);
      rest.remove_prefix(line.size());
      if (!line.starts_with(kPrefix)) continue;
      const std::string_view name = line.substr(kPrefix.size());
      entries_.push_back({name.substr(0, name.find('"')), line});
    }
  }

  Entry* EntryOf(std::string_view name) {
    const auto it = std::ranges::lower_bound(entries_, name, {}, &Entry::name);
    return it != entries_.end() && it->name == name ? &*it : nullptr;
  }

  std::vector<Entry> entries_;
  std::mutex mutex_;
  Arena arena_;
};

}  // namespace

std::string_view OpListHeader(std::string_view op_list, std::string_view key) {
  const std::string prefix = fmt::format("# {}: ", key);
  const size_t at = op_list.substr(0, 1024).find(prefix);
  if (at == std::string_view::npos) return "";
  op_list.remove_prefix(at + prefix.size());
  return op_list.substr(0, op_list.find_first_of("\r\n"));
}

bool IsInRawOps(std::string_view op) { return BuiltinOps::Get().LineOf(op).ends_with("}\n"); }

bool IsTestOp(std::string_view op) { return BuiltinOps::Get().LineOf(op).ends_with("# test\n"); }

struct OpRegistry::State {
  bool with_builtin_ops = true;
  int32_t graph_def_version = 0;
  Arena arena;
  std::unordered_map<std::string_view, OpDef> added;
  std::vector<std::shared_ptr<const Release>> releases;  // The newest comes first.
};

OpRegistry::OpRegistry(bool with_builtin_ops) : state_(std::make_unique<State>()) {
  state_->with_builtin_ops = with_builtin_ops;
  if (with_builtin_ops) state_->graph_def_version = GraphDefVersion(EmbeddedOps());
}

OpRegistry::~OpRegistry() = default;

std::shared_ptr<const OpRegistry> OpRegistry::Builtin() {
  static const auto registry = std::make_shared<const OpRegistry>(true);
  return registry;
}

std::string_view OpRegistry::BuiltinTensorFlowVersion() {
  return OpListHeader(EmbeddedOps(), "tensorflow-version");
}

void OpRegistry::Add(std::string_view op_list) {
  const Tree tree = ParseMessage(op_list, FindMessage("OpList"));
  for (const Problem& problem : tree.problems) {
    if (!problem.is_error()) continue;
    throw InputError(fmt::format("line {}: {}",
                                 Measure(op_list.substr(0, problem.span.begin)).line_breaks + 1,
                                 problem.message));
  }
  for (const Field field : tree.root().children("op")) {
    const OpDef op = DecodeOpDef(field, state_->arena);
    state_->added.insert_or_assign(op.name, op);
  }
  state_->graph_def_version = std::max(state_->graph_def_version, GraphDefVersion(op_list));
}

void OpRegistry::AddRelease(std::shared_ptr<const Release> release) {
  state_->releases.insert(state_->releases.begin(), std::move(release));
}

const OpDef* OpRegistry::Find(std::string_view name) const {
  if (const auto it = state_->added.find(name); it != state_->added.end()) return &it->second;
  const OpDef* builtin = state_->with_builtin_ops ? BuiltinOps::Get().Find(name) : nullptr;
  for (const std::shared_ptr<const Release>& release : state_->releases) {
    const OpDef* op = release->FindOp(name);
    if (op == nullptr) continue;
    if (builtin == nullptr || release->graph_def_version >= state_->graph_def_version) return op;
    return op == builtin || IsCompatible(*op, *builtin) ? builtin : op;
  }
  return builtin;
}

std::vector<std::string_view> OpRegistry::Names() const {
  std::vector<std::string_view> names;
  if (state_->with_builtin_ops) BuiltinOps::Get().AppendNames(names);
  if (state_->added.empty() && state_->releases.empty()) return names;
  for (const std::shared_ptr<const Release>& release : state_->releases)
    std::ranges::copy(release->OpNames(), std::back_inserter(names));
  for (const auto& [name, op] : state_->added) names.push_back(name);
  std::sort(names.begin(), names.end());
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

bool OpRegistry::IsCustomOp(std::string_view name) const {
  return state_->added.contains(name) && BuiltinOps::Get().LineOf(name).empty();
}

bool OpRegistry::has_builtin_ops() const { return state_->with_builtin_ops; }

int32_t OpRegistry::graph_def_version() const { return state_->graph_def_version; }

}  // namespace graphdef
