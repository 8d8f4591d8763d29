// Who calls a function, and what it calls. A caller is a scope: a function's body or a graph.
#pragma once

#include <cstddef>
#include <vector>

#include "core/analysis/analysis.h"

namespace graphdef {

// The function that is named at `offset`, or else the function or graph around it. May be null.
const Scope* CallableAt(const Analysis& analysis, Offset offset);

struct CallSites {
  const Scope* other = nullptr;  // the caller of incoming calls, the callee of outgoing ones
  std::vector<Span> spans;       // where the caller names the callee
};

// Both are in order of the first call, and stop after `limit` calls.
inline constexpr size_t kMaxCallSites = 5'000;
std::vector<CallSites> IncomingCalls(const Scope& callee, size_t limit = kMaxCallSites);
std::vector<CallSites> OutgoingCalls(const Scope& caller, size_t limit = kMaxCallSites);

}  // namespace graphdef
