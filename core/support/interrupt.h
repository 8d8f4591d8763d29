// Cooperative cancellation, so that a long analysis pass does not delay the user's next edit.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <utility>

namespace graphdef {

struct Interrupted : std::exception {};

class Interrupt {
 public:
  Interrupt() = default;  // A default Interrupt never throws.
  explicit Interrupt(std::function<bool()> requested) : requested_(std::move(requested)) {}

  // Call once per iteration of a long loop. Throws Interrupted if cancellation was requested, so
  // the caller must store its results only when they are complete.
  void Poll() const {
    if (++polls_ % 64 == 0 && requested_ && requested_()) throw Interrupted();
  }

 private:
  std::function<bool()> requested_;
  mutable uint32_t polls_ = 0;
};

}  // namespace graphdef
