// Call hierarchy: the callers and callees of a function. A caller is a Scope, which is either a
// function body or a graph.
#pragma once

#include <cstddef>
#include <vector>

#include "core/analysis/analysis.h"

namespace graphdef {

// Returns the function whose name is at `offset`, or else the function or graph that contains
// `offset`. May return null.
const Scope* CallableAt(const Analysis& analysis, Offset offset);

struct CallSites {
  const Scope* other = nullptr;  // the caller of incoming calls, the callee of outgoing ones
  std::vector<Span> spans;       // the places in the caller that name the callee
};

// IncomingCalls and OutgoingCalls order their results by first call, and stop after `limit` calls.
// This is the default limit.
inline constexpr size_t kMaxCallSites = 5'000;
std::vector<CallSites> IncomingCalls(const Scope& callee, size_t limit = kMaxCallSites);
std::vector<CallSites> OutgoingCalls(const Scope& caller, size_t limit = kMaxCallSites);

}  // namespace graphdef
