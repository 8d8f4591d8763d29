#include "core/rules/rule_kit.h"

namespace graphdef::rules::control_flow {
namespace {

constexpr uint32_t kRoot = 0;
// The frame of a node downstream of an error. Such nodes are not reported, which avoids follow-on
// errors.
constexpr uint32_t kUnknown = UINT32_MAX;

class FrameChecker {
 public:
  FrameChecker(const Scope& scope, RuleContext& context)
      : context_(context), output_frames_(scope.nodes.size(), kUnknown) {}

  void Visit(const Node& node) {
    if (node.damaged) return;
    uint32_t frame = InputFrame(node, false);
    if (frame != kUnknown && frame != kRoot) CheckNextIterations(node);
    switch (node.type->flow) {
      case FlowRole::kEnter:
        frame = Enter(node, frame);
        break;
      case FlowRole::kExit:
        if (frame == kRoot)
          context_.Report(node, context_.SpanOf(node),
                          Quoted(node.name()) +
                              " is an Exit, but its input is in no loop: no Enter leads to it");
        if (frame != kUnknown) frame = frames_[frame].parent;
        break;
      case FlowRole::kLoopCond:
        if (frame != kUnknown) NoteLoopCond(node, frames_[frame]);
        break;
      case FlowRole::kMerge:
        if (frame != kUnknown) merges_.push_back(&node);
        break;
      default:
        break;
    }
    output_frames_[node.position] = frame;
  }

  void CheckBackEdges() {
    for (const Node* merge : merges_) {
      if (std::ranges::none_of(merge->inputs(), IsBackEdge)) continue;
      InputFrame(*merge, true);
      int from_outside = 0;
      for (const Reference& input : merge->inputs()) {
        if (input.is_data() && !IsBackEdge(input) && ++from_outside == 2) {
          context_.Report(input,
                          "a loop's Merge takes only one input from outside the loop; a second one "
                          "crashes TensorFlow's importer");
        }
      }
    }
  }

 private:
  struct LoopFrame {
    std::string_view name;
    uint32_t parent = kUnknown;
    const Node* enter = nullptr;
    const Node* loop_cond = nullptr;
  };

  std::string Where(uint32_t frame) const {
    return frame == kRoot ? "outside any loop" : "in frame " + Quoted(frames_[frame].name);
  }

  void CheckNextIterations(const Node& node) {
    // The runtime's own nodes, such as _Send, may follow any node.
    if (node.type->flow == FlowRole::kMerge || node.op().starts_with('_')) return;
    for (const Reference& input : node.inputs()) {
      const Node* source = input.target();
      if (source == nullptr || source->type->flow != FlowRole::kNextIteration) continue;
      context_
          .Report(input,
                  fmt::format("{} is a NextIteration, which gives nothing in a loop's first "
                              "iteration, so {} does not run in it; read the loop's Merge or the "
                              "NextIteration's input instead",
                              Quoted(source->name()), Quoted(node.name())))
          .As(Severity::kWarning);
      return;
    }
  }

  uint32_t InputFrame(const Node& node, bool with_back_edges) {
    uint32_t frame = node.input_count == 0 ? kRoot : kUnknown;
    const Reference* witness = nullptr;
    bool all_known = true;
    for (const Reference& input : node.inputs()) {
      if (!with_back_edges && IsBackEdge(input)) continue;
      const Node* source = input.target();
      const uint32_t from = source != nullptr             ? output_frames_[source->position]
                            : input.symbol->argument >= 0 ? kRoot
                                                          : kUnknown;
      all_known &= from != kUnknown;
      if (from == kUnknown || from == frame) continue;
      if (witness != nullptr) {
        // Report the input from the outer frame, because it is more likely to be the mistake.
        const bool blames_first = frames_[from].parent == frame || frame == kRoot;
        ReportMix(blames_first ? *witness : input, blames_first ? frame : from,
                  blames_first ? input : *witness, blames_first ? from : frame);
        return kUnknown;
      }
      frame = from;
      witness = &input;
    }
    return all_known ? frame : kUnknown;
  }

  void ReportMix(const Reference& odd, uint32_t odd_frame, const Reference& other,
                 uint32_t other_frame) {
    context_
        .Report(odd, fmt::format("{} is {}, but {} is {}; a node's inputs must share a frame, so "
                                 "pass one of them through an Enter or an Exit",
                                 Quoted(odd.symbol->name()), Where(odd_frame),
                                 Quoted(other.symbol->name()), Where(other_frame)))
        .WithNote(context_.SpanOf(other), "the other input");
  }

  uint32_t Enter(const Node& node, uint32_t parent) {
    const std::optional<std::string_view> name =
        TypeOf(node, context_.instantiation).String("frame_name");
    if (name && name->empty())
      context_.Report(node, context_.Syntax(node).AttrValueSpan("frame_name"),
                      "an Enter's frame_name cannot be empty");
    if (!name || name->empty() || parent == kUnknown) return kUnknown;
    const auto [it, is_new] = by_name_.try_emplace(*name, frames_.size());
    if (is_new) frames_.push_back({*name, parent, &node});
    const LoopFrame& frame = frames_[it->second];
    if (frame.parent == parent) return it->second;
    context_
        .Report(node, context_.Syntax(node).AttrValueSpan("frame_name"),
                fmt::format("frame {} is entered here from {}, but elsewhere from {}",
                            Quoted(*name), Where(parent), Where(frame.parent)))
        .WithNote(context_.SpanOf(*frame.enter), "the other Enter");
    return kUnknown;
  }

  void NoteLoopCond(const Node& node, LoopFrame& frame) {
    if (node.name().find("LoopCounter") != std::string_view::npos) return;
    if (frame.loop_cond == nullptr) {
      frame.loop_cond = &node;
      return;
    }
    context_
        .Report(node, context_.SpanOf(node),
                frame.name.empty()
                    ? "there is already a LoopCond outside any loop"
                    : fmt::format("frame {} already has a LoopCond", Quoted(frame.name)))
        .WithNote(context_.SpanOf(*frame.loop_cond), "the first is here");
  }

  RuleContext& context_;
  // The loop frame of each node's outputs, indexed by Node::position.
  std::vector<uint32_t> output_frames_;
  std::vector<LoopFrame> frames_ = {{}};
  std::unordered_map<std::string_view, uint32_t> by_name_;
  std::vector<const Node*> merges_;
};

void CheckScope(const Scope& scope, RuleContext& context) {
  const bool has_loop = std::ranges::any_of(scope.nodes, [&](const Node* node) {
    context.interrupt().Poll();
    const FlowRole role = node->type->flow;
    return role == FlowRole::kEnter || role == FlowRole::kExit ||
           role == FlowRole::kNextIteration || role == FlowRole::kLoopCond;
  });
  if (!has_loop) return;
  FrameChecker checker(scope, context);
  for (const Node* node : context.OrderOf(scope).sorted) {
    context.interrupt().Poll();
    checker.Visit(*node);
  }
  checker.CheckBackEdges();
}

}  // namespace

extern const Rule kRule{
    .code = "control-flow",
    .summary = "The frames of a while loop do not fit together.",
    .remedy = {.help = "bring each tensor into a loop through an Enter with that loop's "
                       "`frame_name`, and out of it through an Exit"},
    .explanation =
        "An Enter puts its consumers into the frame that it names, and an Exit takes them out"
        " again. All the inputs of a node, control inputs included, must come from one frame."
        " A frame has a name, one parent and at most one LoopCond, and a loop's Merge has one"
        " input from outside.\n\n"
        "It is a warning when a NextIteration feeds anything but a Merge. The graph loads, but that"
        " node misses the first iteration, and a loop that waits for it returns nothing.",
    .example =
        R"(node { name: "a" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
node { name: "exit" op: "Exit" input: "a" attr { key: "T" value { type: DT_FLOAT } } }
)",
    .check_scope = CheckScope,
};

}  // namespace graphdef::rules::control_flow
