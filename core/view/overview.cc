#include "core/view/overview.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/text/quote.h"
#include "core/view/canvas.h"

namespace graphdef {
namespace {

// Returns the longest name scope that contains both `a` and `b`.
std::string_view CommonNameScope(std::string_view a, std::string_view b) {
  const std::string_view common(a.begin(), std::ranges::mismatch(a, b).in1);
  if (IsInNameScope(a, common) && IsInNameScope(b, common)) return common;
  const size_t slash = common.rfind('/');
  return common.substr(0, slash == std::string_view::npos ? 0 : slash);
}

// Returns `name`, truncated one component after the name scope that it shares with `opened`.
std::string_view GroupName(std::string_view name, std::string_view opened) {
  return name.substr(0, name.find('/', CommonNameScope(name, opened).size() + 1));
}

// The nodes that share a box.
struct Group {
  std::string_view name;
  const Node* first = nullptr;
  uint32_t size = 0;
  bool has_nested_names = false;
  bool inside = false;
  bool wanted = false;  // the group is in the opened name scope, or has an edge to or from it
  bool marked = false;
  std::optional<size_t> box;

  bool is_name_scope() const { return size > 1 && has_nested_names; }
};

class Overview {
 public:
  Overview(const Analysis& analysis, std::span<const Finding> findings, const Scope& scope,
           const OverviewOptions& options)
      : scope_(scope), options_(options), canvas_(analysis, findings, scope, options.max_boxes) {}

  Picture Draw() && {
    Open();
    FormGroups();
    FindOutsideNeighbours();
    AddBoxes();
    for (const Node* node : scope_.nodes) MarkAndConnect(*node);
    std::string subject = Counted(inside_count_, "node");
    if (!opened_.empty()) subject += " under " + Quoted(opened_);
    Picture picture = std::move(canvas_).Finish(std::move(subject), left_out_);
    if (options_.focus != nullptr) picture.focus = GroupOf(*options_.focus).box;
    return picture;
  }

 private:
  Group& GroupOf(const Node& node) { return groups_[group_of_[node.position]]; }

  void Open() {
    opened_ = options_.name_scope;
    for (const Node* node : scope_.nodes) {
      if (!IsInNameScope(node->name(), options_.name_scope)) continue;
      opened_ = inside_count_++ == 0 ? node->name() : CommonNameScope(opened_, node->name());
    }
  }

  void FormGroups() {
    std::unordered_map<std::string_view, uint32_t> by_name;
    group_of_.reserve(scope_.nodes.size());
    for (const Node* node : scope_.nodes) {
      const std::string_view name = GroupName(node->name(), opened_);
      const auto [entry, is_new] = by_name.try_emplace(name, groups_.size());
      if (is_new) {
        const bool inside = IsInNameScope(name, opened_);
        groups_.push_back({.name = name, .first = node, .inside = inside, .wanted = inside});
      }
      group_of_.push_back(entry->second);
      Group& group = groups_[entry->second];
      ++group.size;
      group.has_nested_names |= name != node->name();
      group.marked |= canvas_.IsMarked(*node);
    }
  }

  void FindOutsideNeighbours() {
    for (const Node* node : scope_.nodes) {
      for (const Reference& input : node->inputs()) {
        if (input.target() == nullptr) continue;
        Group& from = GroupOf(*input.target());
        Group& to = GroupOf(*node);
        if (from.inside || to.inside) from.wanted = to.wanted = true;
      }
    }
  }

  std::string_view Label(std::string_view name, bool inside) const {
    const bool below = inside && !opened_.empty() && name.size() > opened_.size();
    return below ? name.substr(opened_.size() + 1) : name;
  }

  void AddBoxes() {
    std::vector<Group*> wanted;
    for (Group& group : groups_) {
      if (group.wanted) wanted.push_back(&group);
    }
    if (wanted.size() > canvas_.max_boxes()) {
      std::ranges::stable_sort(wanted, {}, [](const Group* group) {
        return std::tuple(!group->inside, !group->marked, !group->is_name_scope());
      });
      left_out_ = wanted.size() - canvas_.max_boxes();
      wanted.resize(canvas_.max_boxes());
    }
    for (Group* group : wanted) {
      const Node& first = *group->first;
      const size_t box = group->is_name_scope()
                             ? canvas_.AddNameScope(group->name, Label(group->name, group->inside),
                                                    first, group->size)
                             : canvas_.AddNode(first, Label(first.name(), group->inside));
      canvas_.box(box).outside = !group->inside;
      group->box = box;
    }
  }

  void MarkAndConnect(const Node& node) {
    const Group& to = GroupOf(node);
    if (!to.box) return;
    canvas_.Mark(*to.box, node);
    for (const Reference& input : node.inputs()) {
      std::optional<size_t> source;
      if (input.target() != nullptr) {
        const Group& from = GroupOf(*input.target());
        const bool is_hidden = &from == &to && to.is_name_scope();
        if (!is_hidden && (from.inside || to.inside)) source = from.box;
      } else if (to.inside) {
        source = canvas_.AddArgumentOrUndefined(input);
        left_out_ += source ? 0 : 1;
      }
      if (source) canvas_.Connect(*source, *to.box, input);
    }
  }

  const Scope& scope_;
  const OverviewOptions& options_;
  Canvas canvas_;
  std::string_view opened_;
  std::vector<Group> groups_;
  std::vector<uint32_t> group_of_;  // by Node::position
  long long inside_count_ = 0;
  size_t left_out_ = 0;
};

}  // namespace

bool IsInNameScope(std::string_view name, std::string_view name_scope) {
  return name_scope.empty() || name == name_scope ||
         (name.starts_with(name_scope) && name[name_scope.size()] == '/');
}

Picture DrawOverview(const Analysis& analysis, std::span<const Finding> findings,
                     const Scope& scope, const OverviewOptions& options) {
  return Overview(analysis, findings, scope, options).Draw();
}

}  // namespace graphdef
