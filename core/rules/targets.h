// How a rule asks the targets in Options::targets whether they refuse something.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "core/rules/context.h"
#include "core/schema/target.h"

namespace graphdef::rules {

// What some of the targets refuse.
struct Refusal {
  // Names those targets, to follow a statement of the fault: " in TensorFlow 2.4", or " in
  // TensorFlow 1.14, and perhaps in TensorFlow 1.15". It is empty if no target is set.
  std::string where;
  // False if the only such targets are judged by two neighbours that disagree.
  bool is_certain = true;
  const Release* release = nullptr;  // The oldest release that refuses. Null if no target is set.
  const OpDef* op = nullptr;         // Its signature of the op. Only FindRefusalOfOp sets this.

  // Lowers the finding to a warning if the refusal is not certain. If a target is set, it also
  // marks the finding with AsSharedCause, so the message should not name the node.
  Finding& Grade(Finding& finding) const;

  // Returns, for example, "; the first release that `does` is 2.13", for the first release after
  // the refusing one that passes `accepts`. Failing that, it names the last earlier one, or returns
  // "" if there is none.
  std::string WayOut(std::string_view does, const ReleaseTest& accepts) const;
  std::string WayOut(std::string_view does, std::string_view op_name,
                     const std::function<bool(const OpDef&)>& accepts) const;
};

// `refuses` returns nullopt for a release that has no answer, such as one that lacks the op that
// the question is about. Returns nullopt if no target refuses, or none is set.
std::optional<Refusal> FindRefusal(
    const Options& options, const std::function<std::optional<bool>(const Release&)>& refuses);

// Returns the release's signature of the node's op, or null if it lacks the op. A function or a
// custom op has the same signature in every release.
const OpDef* SignatureIn(const Release& release, const NodeType& type, const RuleContext& context);

// Asks about the signature of the node's op in each target that has the op. If no target is set, it
// asks about `type.op`, which must not be null.
std::optional<Refusal> FindRefusalOfOp(const NodeType& type, const RuleContext& context,
                                       const std::function<bool(const OpDef&)>& refuses);

// An input whose dtype in another release's signature is not the one that the node's attrs give it.
struct RetypedInput {
  const ArgDef* arg = nullptr;
  DataType expected = DataType::kUnknown;  // The dtype in that release.
  DataType given = DataType::kUnknown;
};
std::optional<RetypedInput> FindRetypedInput(const NodeType& type, const OpDef& other);

}  // namespace graphdef::rules
