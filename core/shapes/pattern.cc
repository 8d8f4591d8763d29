#include "core/shapes/pattern.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <vector>

#include "core/text/split.h"

namespace graphdef::shapes {
namespace {

bool IsRun(std::string_view item) { return item == "*" || (item[0] >= 'A' && item[0] <= 'Z'); }
bool IsNamedDim(std::string_view item) { return item[0] >= 'a' && item[0] <= 'z'; }
std::string_view Inside(std::string_view word) { return word.substr(1, word.size() - 2); }

Dim FixedDim(std::string_view item) {
  Dim size = kUnknownDim;
  std::from_chars(item.data(), item.data() + item.size(), size);
  return size;
}

std::vector<std::string_view> ItemsOf(std::string_view word) {
  std::vector<std::string_view> items;
  for (std::string_view rest = Inside(word); !rest.empty();) items.push_back(TakeUntil(rest, ','));
  return items;
}

class Matcher {
 public:
  explicit Matcher(OpContext& op) : op_(op) {}

  void MatchInput(std::string_view word, int64_t input) {
    if (word[0] == '+') {
      if (op_.MayDeduce()) MatchInput(word.substr(1), input);
    } else if (word[0] == '@') {
      Match(word.substr(1), op_.Contents(input));
    } else if (word[0] == '=') {
      Match(word.substr(1), op_.AsShape(input));
    } else if (word[0] == '#') {
      op_.In(input, 0);
      Dims size{op_.AsDim(input)};
      size.origin = input;
      MatchDim(word.substr(1), size, 0);
    } else if (word[0] == '<') {
      op_.InAtMost(input, FixedDim(word.substr(2)));
    } else if (word != "_") {
      Match(word, op_.In(input));
    }
  }

  Dims Build(std::string_view word) {
    if (word[0] == '{') return op_.ShapeAttr(Inside(word));
    if (IsRun(word)) return Run(word);
    if (word[0] != '[') return {};
    Dims shape = Dims::Scalar();
    for (const std::string_view item : ItemsOf(word)) {
      shape = shape + (IsRun(item) ? Run(item) : Dims{BuildDim(item)});
    }
    return shape;
  }

 private:
  Dims& Run(std::string_view item) { return runs_[item[0] - 'A']; }
  Dims& Named(std::string_view item) { return dims_[item[0] - 'a']; }

  Dim BuildDim(std::string_view item) {
    if (item[0] == '{') return std::max(op_.IntAttr(Inside(item)), kUnknownDim);
    return IsNamedDim(item) ? Named(item)[0] : FixedDim(item);
  }

  void Match(std::string_view word, const Dims& given) {
    if (word == "*") return;
    if (IsRun(word)) {
      Run(word) = op_.Merge(Run(word), given);
      return;
    }
    const std::vector<std::string_view> items = ItemsOf(word);
    const int64_t count = std::ssize(items);
    const int64_t run = std::ranges::find_if(items, IsRun) - items.begin();
    const Dims shape =
        run < count ? op_.WithRankAtLeast(given, count - 1) : op_.WithRank(given, count);
    if (!shape.ranked()) return;
    for (int64_t i = 0; i < count; ++i) {
      if (i == run) {
        Match(items[i], shape.Before(shape.rank() - (count - 1 - run)).From(run));
      } else {
        MatchDim(items[i], shape, i < run ? i : i - count);
      }
    }
  }

  void MatchDim(std::string_view item, const Dims& shape, int64_t axis) {
    if (!IsNamedDim(item)) {
      op_.ExpectDim(shape, axis, FixedDim(item));
      return;
    }
    Dims& named = Named(item);
    const Dim size = op_.MergeDim(named, 0, shape, axis);
    if (named[0] >= 0) return;
    named = Dims{size};
    named.origin = shape.origin;
  }

  OpContext& op_;
  std::array<Dims, 26> runs_;
  std::array<Dims, 26> dims_;  // each dimension is a rank-1 Dims, which records its `origin`
};

void ApplyPattern(std::string_view pattern, OpContext& op) {
  Matcher matcher(op);
  std::span<const ArgRange> inputs = op.type().inputs.args;
  for (std::string_view word = TakeUntil(pattern, ' '); word != "->";
       word = TakeUntil(pattern, ' ')) {
    // The pattern may have more words than the op has inputs, because a user's op list can redefine
    // a built-in op.
    if (inputs.empty()) return;
    for (int64_t i = 0; i < inputs[0].count; ++i) matcher.MatchInput(word, inputs[0].begin + i);
    inputs = inputs.subspan(1);
  }
  for (const ArgRange& output : op.type().outputs.args) {
    if (pattern.empty()) return;
    const Dims shape = matcher.Build(TakeUntil(pattern, ' '));
    if (pattern.empty()) {
      op.RefineFrom(output.begin, shape);
    } else {
      if (output.begin + output.count > op.settable_outputs()) return;
      for (int64_t i = 0; i < output.count; ++i) op.Refine(output.begin + i, shape);
    }
  }
}

}  // namespace

void ApplyPatterns(std::string_view patterns, OpContext& op) {
  while (!patterns.empty() && !op.failed()) {
    std::string_view pattern = TakeUntil(patterns, ';');
    if (pattern.starts_with(' ')) pattern.remove_prefix(1);
    ApplyPattern(pattern, op);
  }
}

}  // namespace graphdef::shapes
