// Splits one task over two cores. Without a spare core the same steps run in turn on the calling
// thread, so no result depends on the number of cores.
#pragma once

#include <cstddef>
#include <functional>

namespace graphdef {

// Sets how many threads these functions may add, in the whole process. The default is one less than
// the number of cores.
void SetSpareCores(size_t count);

// Returns whether work on a text of `size` bytes takes long enough to pay for starting a thread.
bool IsWorthAThread(size_t size);

// Runs both, which must not depend on each other. Throws what either throws, once both are over.
void RunBoth(bool in_parallel, const std::function<void()>& first,
             const std::function<void()>& second);

// Data that two threads write must be this far apart, or each slows the other down.
inline constexpr size_t kCacheLine = 64;
inline constexpr size_t kPipelineSlots = 8;

// Calls `produce` until it returns false, and `consume` for each of those calls, in the same order.
// The argument, below kPipelineSlots, says which of the caller's buffers to fill or to empty.
void RunPipeline(bool in_parallel, const std::function<bool(size_t slot)>& produce,
                 const std::function<void(size_t slot)>& consume);

}  // namespace graphdef
