// Lets a long pass give way to the next keystroke.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <utility>

namespace graphdef {

struct Interrupted : std::exception {};

class Interrupt {
 public:
  Interrupt() = default;  // never fires
  explicit Interrupt(std::function<bool()> requested) : requested_(std::move(requested)) {}

  // Call once per item of a long loop. Throws Interrupted, so commit results only when whole.
  void Poll() const {
    if (++polls_ % 1024 == 0 && requested_ && requested_()) throw Interrupted();
  }

 private:
  std::function<bool()> requested_;
  mutable uint32_t polls_ = 0;
};

}  // namespace graphdef
