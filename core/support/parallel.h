// Splits one task over several cores. Without a spare core the same steps run in turn on the
// calling thread, so no result depends on the number of cores.
#pragma once

#include <cstddef>
#include <functional>

namespace graphdef {

// Returns how many cores this process may run on.
size_t CoreCount();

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

// A list of items that any thread may prepare, and that the calling thread commits in order.
struct OrderedWork {
  static constexpr size_t kMaxThreads = 4;  // More would only wait for the one that commits.
  // No item is prepared this far ahead of the next to commit, so `item % kWindow` can number
  // buffers.
  static constexpr size_t kWindow = 8;

  size_t count = 0;
  // `thread` is below kMaxThreads, and is 0 for the calling thread.
  std::function<void(size_t item, size_t thread)> prepare;
  // An item is left unprepared if no thread has started on it by its turn. Returns false to stop.
  std::function<bool(size_t item, bool is_prepared)> commit;
};
void RunInOrder(bool in_parallel, const OrderedWork& work);

}  // namespace graphdef
