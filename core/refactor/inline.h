// Puts the body of a function in place of a call to it.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/refactor/graph_editor.h"

namespace graphdef::refactor {

// Returns whether the node calls a library function, by op name or as a partitioned call.
bool IsCall(const NodeType& type);

// Returns why `call`, for which IsCall holds, cannot be inlined, or "" if it can.
std::string WhyNotInlinable(const MutableNode& call);

// Replaces `call` with the body that its function had at the last commit, usually under the
// names `call/...`. The call stays as an Identity, an IdentityN or a NoOp if it is pinned, has no
// users or has side effects to wait for. Returns the new nodes. Throws Refusal if WhyNotInlinable
// does.
std::vector<MutableNode*> InlineCall(MutableNode& call);

// Like InlineCall, but for the function `branch` of an If or a Case, which is given `arguments`.
std::vector<MutableNode*> InlineBranch(MutableNode& node, const FuncValue& branch,
                                       std::span<const Output> arguments);

struct InlinedCalls {
  size_t count = 0;
  std::vector<std::string> kept;  // A sentence for each call that stays, with the reason.
};

// Inlines every call in `scope`, and the calls in what it inlines. Calls that are recursive, marked
// `_noinline` or compiled by XLA stay.
InlinedCalls InlineCalls(MutableScope& scope);

// Inlines the calls of the top level and of every function that is still used then, such as a
// loop's body. Commits, and removes the functions that became unused.
InlinedCalls InlineAllCalls(GraphEditor& editor);

}  // namespace graphdef::refactor
