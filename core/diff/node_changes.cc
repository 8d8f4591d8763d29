// The differences between two nodes that are a pair, apart from their edges.
#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "core/diff/areas.h"
#include "core/diff/hashing.h"
#include "core/diff/names.h"
#include "core/text/quote.h"

namespace graphdef::diff {
namespace {

constexpr int kMostHopsToType = 64;

// Returns the dtype of a tensor, or for a variable's handle that of its elements.
DataType TypeOfTensor(const Dataflow& flow, Edge tensor) {
  for (int hops = 0; hops < kMostHopsToType; ++hops) {
    const Vertex& vertex = flow.vertices[tensor.from];
    if (vertex.role == Role::kArgument) return vertex.function->signature.inputs[vertex.index].type;
    if (vertex.role == Role::kNode) {
      const NodeType& type = *vertex.node->type;
      return type.op_name == "VarHandleOp" ? type.Type("dtype")
                                           : WithoutRef(type.outputs.TypeAt(tensor.port));
    }
    if (vertex.node == nullptr || vertex.data_count < 2) break;
    tensor = flow.DataOf(tensor.from)[vertex.role == Role::kBranchResult ? 1 : 0];
  }
  return DataType::kUnknown;
}

// Nodes about which there is the same thing to say.
struct Alike {
  std::string_view kind;
  std::string text;
  std::string_view attr;
  std::vector<uint32_t> vertices;
};

class NodeComparer {
 public:
  NodeComparer(GraphPair& pair, std::vector<Change>& changes)
      : old_(pair[kOld]), new_(pair[kNew]), interrupt_(pair.interrupt()), changes_(changes) {}

  void Run() {
    for (uint32_t vertex = 0; vertex < old_.partner.size(); ++vertex) {
      interrupt_.Poll();
      if (old_.partner[vertex] != kNoVertex) Compare(vertex, old_.partner[vertex]);
    }
    for (const Alike& alike : edits_) TellEdit(alike);
    TellRenames();
  }

 private:
  void Compare(uint32_t a, uint32_t b) {
    const Vertex& before = old_.flow.vertices[a];
    const Vertex& after = new_.flow.vertices[b];
    const bool is_same_op = old_.prints.op[a] == new_.prints.op[b];
    if (!is_same_op) {
      Note("op",
           fmt::format("op {} -> {}", Printable(before.node->op()), Printable(after.node->op())),
           "", a);
    } else if (before.role == Role::kNode) {
      CompareAttrs(a, b);
    } else if (before.role == Role::kArgument && old_.prints.label[a] != new_.prints.label[b]) {
      Note("attr",
           fmt::format("argument {} of type {} -> argument {} of type {}", before.index,
                       Printable(TypeOfArgument(before)), after.index,
                       Printable(TypeOfArgument(after))),
           "", a);
    } else if (before.role == Role::kUndefined && before.name != after.name) {
      Note("renamed", fmt::format("it was {}", Quoted(before.name)), "", a);
    }
    if (before.name != after.name) CompareNames(a, b, is_same_op);
  }

  // Whether the attr has only changed together with the number or the types of the node's inputs.
  bool FollowsInputs(uint32_t a, uint32_t b, std::string_view attr) const {
    const NodeType& before = *old_.flow.vertices[a].node->type;
    const NodeType& after = *new_.flow.vertices[b].node->type;
    const std::span<const Edge> olds = old_.flow.DataOf(a);
    const std::span<const Edge> news = new_.flow.DataOf(b);
    for (const ArgRange& arg : before.inputs.args) {
      const ArgDef& def = *arg.def;
      if (olds.size() != news.size() && (def.number_attr == attr || def.type_list_attr == attr))
        return true;
      const bool gives_type =
          def.type_attr == attr || (def.type == DataType::kResource && attr == "dtype");
      if (gives_type && std::cmp_less(arg.begin, std::min(olds.size(), news.size())) &&
          TypeOfTensor(old_.flow, olds[arg.begin]) == before.Type(attr) &&
          TypeOfTensor(new_.flow, news[arg.begin]) == after.Type(attr)) {
        return true;
      }
    }
    return false;
  }

  bool HasOtherSharedName(const Node& before, const Node& after) const {
    if (old_.is_traced() || new_.is_traced()) return false;
    const auto shared_name = [](const Node& node) {
      const AttrValue* value = node.type->FindWritten("shared_name");
      return value != nullptr && value->strings().size() == 1 ? value->strings()[0] : "";
    };
    const std::string_view olds = shared_name(before);
    const std::string_view news = shared_name(after);
    if (olds == news || (olds == before.name() && news == after.name())) return false;
    // A table that is filled from a file is named after the file's path.
    if (olds.starts_with("hash_table") && news.starts_with("hash_table")) return false;
    return WithoutUuids(olds) != WithoutUuids(news);
  }

  void CompareAttrs(uint32_t a, uint32_t b) {
    const Node& before = *old_.flow.vertices[a].node;
    const Node& after = *new_.flow.vertices[b].node;
    std::set<std::string_view> names;
    if (HasOtherSharedName(before, after)) names.insert("shared_name");
    std::vector<std::string> parts;
    if (old_.hasher.LabelOf(before) != new_.hasher.LabelOf(after)) {
      std::map<std::string_view, uint64_t> differences;
      for (const ComparedAttr& attr : old_.hasher.AttrsOf(before))
        differences[attr.name] += attr.hash;
      for (const ComparedAttr& attr : new_.hasher.AttrsOf(after))
        differences[attr.name] -= attr.hash;
      const bool is_type_told = old_.told[a] >= Told::kNameAndType ||
                                (old_.prints.is_weight[a] && new_.prints.is_weight[b]);
      for (const auto& [name, difference] : differences) {
        const bool is_told =
            is_type_told && (name == "dtype" || name == "shape" || name == "value");
        if (difference != 0 && !is_told && !FollowsInputs(a, b, name)) names.insert(name);
      }
      if (before.type->device != after.type->device) {
        parts.push_back(fmt::format("device {} -> {}", Quoted(before.type->device),
                                    Quoted(after.type->device)));
      }
    }
    for (const std::string_view name : names) {
      const std::string olds = AttrText(before, name);
      const std::string news = AttrText(after, name);
      parts.push_back(olds == news ? Printable(name) + " changed"
                                   : fmt::format("{} {} -> {}", Printable(name), olds, news));
    }
    if (parts.empty()) return;
    Note(names.empty() ? "device" : "attr", Joined(parts, "; "),
         names.empty() ? "" : *names.begin(), a);
  }

  void Note(std::string_view kind, const std::string& text, std::string_view attr,
            uint32_t vertex) {
    const auto [found, is_new] = edit_by_text_.try_emplace(text, edits_.size());
    if (is_new) edits_.push_back({kind, text, attr});
    edits_[found->second].vertices.push_back(vertex);
  }

  void CompareNames(uint32_t a, uint32_t b, bool is_same_op) {
    const Vertex& before = old_.flow.vertices[a];
    const Vertex& after = new_.flow.vertices[b];
    if (before.role != Role::kNode && before.role != Role::kFunction) return;
    if (old_.prints.stem[a] == new_.prints.stem[b]) return;
    const std::optional<RenamedPrefix> prefix = RenamedPrefixOf(before.name, after.name);
    if (!prefix) return;
    const uint64_t key = Mix(HashText(prefix->before), HashText(prefix->after));
    // A node is usually named after its op, and its constants after it.
    if (!is_same_op || old_.told[a] != Told::kNothing) {
      if (prefix->before == before.name) explained_.insert(key);
      return;
    }
    if (old_.is_traced() || new_.is_traced()) {
      if (before.node == nullptr || before.data_count == 0 || prefix->before == before.name ||
          before.node->op() == "ReadVariableOp" ||
          CallKindOf(*before.node->type) == CallKind::kDirect)
        return;
    }
    renamed_.emplace_back(key, a);
  }

  // Returns a change at the first of `vertices`, which is about them all.
  Change ChangeOf(std::string_view kind, std::span<const uint32_t> vertices,
                  std::string_view attr) const {
    const uint32_t partner = old_.partner[vertices[0]];
    Change change{.area = Area::kGraph,
                  .kind = kind,
                  .layer = std::string(NameScopeOf(new_.flow.vertices[partner].name)),
                  .old_place = PlaceOf(old_, vertices[0], attr),
                  .new_place = PlaceOf(new_, partner, attr)};
    for (const uint32_t vertex :
         vertices.subspan(1, std::min(vertices.size() - 1, kMostListedNodes))) {
      const Node* before = old_.flow.vertices[vertex].node;
      const Node* after = new_.flow.vertices[old_.partner[vertex]].node;
      if (before != nullptr && change.old_place) change.old_place->nodes.push_back(NameOf(*before));
      if (after != nullptr && change.new_place) change.new_place->nodes.push_back(NameOf(*after));
    }
    return change;
  }

  // Counts a function's node once, however often it was inlined.
  size_t CountNames(std::span<const uint32_t> vertices) const {
    if (old_.graph.functions.empty()) return vertices.size();
    std::unordered_set<std::string_view> names;
    for (const uint32_t vertex : vertices) names.insert(old_.flow.vertices[vertex].name);
    return names.size();
  }

  void TellEdit(const Alike& alike) {
    if (const size_t count = CountNames(alike.vertices); count > kMostAlike) {
      changes_.push_back(ChangeOf(alike.kind, alike.vertices, alike.attr));
      changes_.back().message =
          fmt::format("{} and {} more nodes: {}", Describe(new_, {old_.partner[alike.vertices[0]]}),
                      count - 1, alike.text);
      return;
    }
    for (const uint32_t vertex : alike.vertices) {
      const Vertex& before = old_.flow.vertices[vertex];
      const Vertex& after = new_.flow.vertices[old_.partner[vertex]];
      std::string subject = Describe(new_, {old_.partner[vertex]});
      if (alike.kind == "op" && before.name != after.name) {
        subject = fmt::format("{}, now {}", Quoted(before.name), subject);
      } else if (alike.kind != "op" && after.node != nullptr) {
        subject += fmt::format(" ({})", Printable(after.node->op()));
      }
      changes_.push_back(ChangeOf(alike.kind, {&vertex, 1}, alike.attr));
      changes_.back().message = fmt::format("{}: {}", subject, alike.text);
    }
  }

  std::string RenameText(std::span<const uint32_t> vertices, bool is_one_prefix) const {
    const std::string_view before = old_.flow.vertices[vertices[0]].name;
    const std::string_view after = new_.flow.vertices[old_.partner[vertices[0]]].name;
    const std::string example = fmt::format("{} to {}", Quoted(before), Quoted(after));
    const size_t count = CountNames(vertices);
    if (count == 1) return "renamed " + example;
    const RenamedPrefix prefix = RenamedPrefixOf(before, after).value_or(RenamedPrefix());
    if (!is_one_prefix || prefix.before.empty() || prefix.after.empty())
      return fmt::format("renamed {} nodes, such as {}", count, example);
    return fmt::format("renamed the scope {} to {}, with {} nodes", Quoted(prefix.before),
                       Quoted(prefix.after), count);
  }

  void TellRenames() {
    std::unordered_map<uint64_t, size_t> group_of;
    std::vector<std::vector<uint32_t>> groups;
    std::vector<uint32_t> all;
    for (const auto& [key, vertex] : renamed_) {
      if (explained_.contains(key)) continue;
      all.push_back(vertex);
      if (groups.size() > kMostAlike) continue;
      const auto [found, is_new] = group_of.try_emplace(key, groups.size());
      if (is_new) groups.emplace_back();
      groups[found->second].push_back(vertex);
    }
    const bool folds = groups.size() > kMostAlike;
    if (folds) groups = {std::move(all)};
    for (const std::vector<uint32_t>& group : groups) {
      changes_.push_back(ChangeOf("renamed", group, ""));
      changes_.back().message = RenameText(group, !folds);
    }
  }

  Side& old_;
  Side& new_;
  const Interrupt& interrupt_;
  std::vector<Change>& changes_;
  std::vector<Alike> edits_;
  std::unordered_map<std::string, size_t> edit_by_text_;
  std::vector<std::pair<uint64_t, uint32_t>> renamed_;  // The hash of the prefixes, and the vertex.
  std::unordered_set<uint64_t> explained_;  // Renamed prefixes that belong to another change.
};

}  // namespace

void AddNodeChanges(GraphPair& pair, std::vector<Change>& changes) {
  NodeComparer(pair, changes).Run();
}

}  // namespace graphdef::diff
