#include "core/syntax/garbage.h"

#include <fmt/core.h>

#include <algorithm>
#include <list>

namespace graphdef {
namespace {

// Text is garbage if at least kShortestGarbageRun errors follow one another, each ending within
// kWidestErrorGap bytes of the one before. A node with a name and an op never fits in that gap.
constexpr int kShortestGarbageRun = 10;
constexpr Offset kWidestErrorGap = 16;
// The number of bytes that the parser may read to judge one block of a run.
constexpr Offset kGarbageWindow = 256;

// Problems with a shared cause are left out, because they are already reported once per file.
bool IsOwnError(const Problem& problem) {
  return problem.cause == Cause::kOwn && problem.is_error();
}

// Gives equal frames the same address, as a Frame is compared by the address of its parent.
class FrameSet {
 public:
  explicit FrameSet(const Frame& start) : start_(start) {}

  const Frame* After(const BlockShape& shape) {
    if (shape.role != BlockRole::kOpener) return shape.frame;
    for (const Frame* open = &start_; open != nullptr; open = open->parent) {
      if (*open == shape.opened) return open;
    }
    const auto known = std::ranges::find(others_, shape.opened);
    return known != others_.end() ? &*known : &others_.emplace_back(shape.opened);
  }

 private:
  const Frame& start_;
  std::list<Frame> others_;
};

struct GarbageRun {
  Offset end = 0;
  Offset examined = 0;
  int errors = 0;
};

// A run ends only in the frame where it starts, so that the blocks after it are parsed as before.
GarbageRun MeasureGarbage(std::string_view text, const Frame& start, BlockShape shape,
                          ParseOneBlock parse) {
  GarbageRun run{.examined = shape.examined};
  FrameSet frames(start);
  Tree tree;
  bool has_error = true;
  for (Offset at = shape.size; at - run.end <= kWidestErrorGap; at += shape.size) {
    const Frame* frame = frames.After(shape);
    if (has_error && frame == &start) {
      run.end = at;
      ++run.errors;
      has_error = false;
    }
    shape = parse(text.substr(at, kGarbageWindow), *frame, tree);
    run.examined = std::max(run.examined, at + shape.examined);
    const bool left_window = shape.examined > kGarbageWindow && text.size() - at > kGarbageWindow;
    if (left_window || shape.role == BlockRole::kEnd) break;
    has_error = has_error || std::ranges::any_of(tree.problems, IsOwnError);
  }
  return run;
}

}  // namespace

void AbsorbGarbage(std::string_view text, const Frame& frame, ParseOneBlock parse,
                   BlockShape& shape, Tree& tree) {
  const auto first = std::ranges::find_if(tree.problems, IsOwnError);
  if (first == tree.problems.end() || shape.role == BlockRole::kEnd) return;
  const GarbageRun run = MeasureGarbage(text, frame, shape, parse);
  shape.examined = run.examined;
  if (run.errors < kShortestGarbageRun) return;

  Problem problem = std::move(*first);
  problem.message += fmt::format("; the next {} bytes are full of errors too, and are not checked",
                                 run.end - shape.size);
  shape = {.role = BlockRole::kJunk, .size = run.end, .examined = run.examined, .frame = &frame};
  tree.text = text.substr(0, run.end);
  tree.records.resize(1);
  tree.records[0].end = 1;
  tree.records[0].value = {0, run.end};
  tree.problems = {std::move(problem)};
  tree.damaged = true;
}

}  // namespace graphdef
