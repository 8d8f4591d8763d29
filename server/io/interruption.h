// Lets a write remove its temporary file before a signal ends the process.
#pragma once

namespace graphdef {

// While any instance exists, a signal that would end the process, such as SIGINT, is only recorded.
// It takes effect when the last instance is destroyed.
class DeferredInterruption {
 public:
  DeferredInterruption();
  DeferredInterruption(const DeferredInterruption&) = delete;
  DeferredInterruption& operator=(const DeferredInterruption&) = delete;
  ~DeferredInterruption();
};

// Returns true if a signal has been recorded. Work under a DeferredInterruption should then stop.
bool IsInterrupted();

// Waits until no DeferredInterruption exists. A thread calls this before it ends the process.
void WaitForWrites();

}  // namespace graphdef
