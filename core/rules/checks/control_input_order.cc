#include "core/rewrite/node_comments.h"
#include "core/rules/opencv.h"
#include "core/rules/rule_kit.h"

namespace graphdef::rules::control_input_order {
namespace {

// The input written in the field `from` is to be written in the field `to`.
struct Move {
  Field from;
  Field to;
};

std::vector<Move> MovesThatPutControlsLast(const NodeSyntax& syntax) {
  std::vector<Move> moves;
  const Reference* slot = syntax.node().references;
  for (const bool controls : {false, true}) {
    for (const Reference& input : syntax.node().inputs()) {
      if (input.is_control() != controls) continue;
      if (slot != &input) moves.push_back({syntax.Of(input), syntax.Of(*slot)});
      ++slot;
    }
  }
  return moves;
}

// If the node lacks a data input, then the `^` is probably the mistake, and the order is right.
bool LacksDataInput(const Node& node) {
  std::vector<DataInput> inputs;
  return ExpandDataInputs(node, inputs) && std::ssize(inputs) < node.type->inputs.size();
}

// Returns a fix that moves control inputs after data inputs. It exchanges only the string literals
// and their comments, so the layout is preserved.
Fix MoveControlsLast(const NodeSyntax& syntax) {
  const std::vector<Move> moves = MovesThatPutControlsLast(syntax);
  const NodeComments comments(syntax);
  const auto has_comments = [&](const Move& move) {
    return comments.AreOn(move.from) || comments.AreOn(move.to);
  };
  // A comment on a line with several fields may be about any of them, so it cannot be moved.
  const bool comments_can_follow = std::ranges::all_of(moves, [&](const Move& move) {
    return !has_comments(move) ||
           (comments.OwnLine(move.from) != nullptr && comments.OwnLine(move.to) != nullptr);
  });
  Fix fix{.title = comments_can_follow ? "Move the control inputs last"
                                       : "Move the control inputs last, without their comments",
          .safe = comments_can_follow && !LacksDataInput(syntax.node())};
  const auto copy = [&](Span from, Span to) {
    if (!from.empty() || !to.empty())
      fix.edits.push_back({to, std::string(syntax.tree().Text(from))});
  };
  for (const Move& move : moves) {
    if (comments_can_follow && has_comments(move)) {
      const NodeComments::Line& from = *comments.OwnLine(move.from);
      const NodeComments::Line& to = *comments.OwnLine(move.to);
      copy(from.above, to.above);
      copy(from.after, to.after);
    }
    copy(move.from.value_span(), move.to.value_span());
  }
  return fix;
}

void CheckNode(const Node& node, const NodeType& /*type*/, RuleContext& context) {
  const Reference* control = nullptr;
  for (const Reference& input : node.inputs()) {
    if (input.is_control()) {
      if (control == nullptr) control = &input;
    } else if (control != nullptr) {
      context
          .Report(input, fmt::format(
                             "data input {} follows a control input; control inputs must come last",
                             Quoted(ToString(SpellingOf(input)))))
          .WithNote(context.SpanOf(*control), "the first control input")
          .WithFix(MoveControlsLast(context.Syntax(node)));
      return;
    }
  }
}

}  // namespace

extern const Rule kRule{
    .code = "control-input-order",
    .summary = "A data input follows a control input.",
    .remedy = {.help = "put the data inputs first; for OpenCV, remove the control inputs"},
    .explanation =
        "Control inputs (`^node`) must come after all data inputs. OpenCV does not support control "
        "inputs and reads them as data inputs, so in an OpenCV graph every control input is "
        "reported.",
    .example =
        R"(node { name: "a" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
node { name: "b" op: "Neg" input: "^a" input: "a" attr { key: "T" value { type: DT_FLOAT } } }
)",
    .check_node = CheckNode,
    .check_opencv_net = ReportOpenCvFaults,
};

}  // namespace graphdef::rules::control_input_order
