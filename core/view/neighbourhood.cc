#include "core/view/neighbourhood.h"

#include <algorithm>
#include <deque>
#include <set>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/graph/edges.h"
#include "core/graph/order.h"
#include "core/text/quote.h"
#include "core/view/canvas.h"

namespace graphdef {
namespace {

// Limits the inputs and the consumers drawn per node, so that one node cannot fill the picture.
constexpr size_t kMostNeighboursPerSide = 12;

class Neighbourhood {
 public:
  Neighbourhood(const Analysis& analysis, std::span<const Finding> findings, const Node& centre,
                size_t max_boxes)
      : analysis_(analysis),
        centre_(centre),
        canvas_(analysis, findings, *centre.scope, max_boxes) {}

  Picture Draw(size_t depth) && {
    Show(centre_);
    ShowCycle();
    Spread(depth);
    for (const Node* node : shown_) ConnectInputs(*node);
    Picture picture = std::move(canvas_).Finish("Around " + Quoted(centre_.name()), left_out_);
    picture.focus = box_of_.at(&centre_);
    picture.is_neighbourhood = true;
    return picture;
  }

 private:
  struct Step {
    const Node* node;
    bool upstream;
    size_t distance;
  };

  // Adds a box for `node` unless it has one. Returns false if the canvas has no room for it.
  bool Show(const Node& node) {
    if (box_of_.contains(&node)) return true;
    if (canvas_.is_full()) return false;
    const size_t box = canvas_.AddNode(node, node.name());
    canvas_.Mark(box, node);
    box_of_[&node] = box;
    shown_.push_back(&node);
    return true;
  }

  void ShowCycle() {
    for (const Cycle& cycle : analysis_.OrderOf(*centre_.scope).cycles) {
      if (cycle.size() > canvas_.max_boxes()) continue;
      if (std::ranges::find(cycle, &centre_, &Reference::user) == cycle.end()) continue;
      for (const Reference* edge : cycle) Show(*edge->user);
    }
  }

  static std::vector<const Reference*> EdgesOf(const Step& step) {
    std::vector<const Reference*> edges;
    if (step.upstream) {
      for (const Reference& input : step.node->inputs()) edges.push_back(&input);
      return edges;
    }
    edges = UsesOf(*step.node->symbol);
    std::erase_if(edges, [&](const Reference* use) {
      return use->kind == ReferenceKind::kColocation || use->target() != step.node;
    });
    return edges;
  }

  void Spread(size_t depth) {
    std::deque<Step> steps = {{&centre_, true, 0}, {&centre_, false, 0}};
    std::set<std::pair<const Node*, bool>> seen = {{&centre_, true}, {&centre_, false}};
    for (; !steps.empty() && steps.front().distance < depth; steps.pop_front()) {
      const Step step = steps.front();
      const size_t box = box_of_.at(step.node);
      size_t taken = 0;
      size_t skipped = 0;
      for (const Reference* edge : EdgesOf(step)) {
        const Node* next = step.upstream ? edge->target() : edge->user;
        if (!box_of_.contains(next) && taken++ >= kMostNeighboursPerSide) {
          ++skipped;
        } else if (next == nullptr) {
          const std::optional<size_t> source = canvas_.AddArgumentOrUndefined(*edge);
          if (source) canvas_.Connect(*source, box, *edge);
          skipped += source ? 0 : 1;
        } else if (!Show(*next)) {
          ++skipped;
        } else if (seen.emplace(next, step.upstream).second) {
          steps.push_back({next, step.upstream, step.distance + 1});
        }
      }
      if (canvas_.is_full()) {
        left_out_ += skipped;
      } else if (skipped > 0) {
        canvas_.AddMore(box, skipped, step.upstream);
      }
    }
  }

  void ConnectInputs(const Node& node) {
    for (const Reference& input : node.inputs()) {
      const auto source = box_of_.find(input.target());
      if (source != box_of_.end()) canvas_.Connect(source->second, box_of_.at(&node), input);
    }
  }

  const Analysis& analysis_;
  const Node& centre_;
  Canvas canvas_;
  std::vector<const Node*> shown_;
  std::unordered_map<const Node*, size_t> box_of_;
  size_t left_out_ = 0;
};

}  // namespace

Picture DrawNeighbourhood(const Analysis& analysis, std::span<const Finding> findings,
                          const Node& centre, size_t depth, size_t max_boxes) {
  return Neighbourhood(analysis, findings, centre, max_boxes).Draw(depth);
}

}  // namespace graphdef
