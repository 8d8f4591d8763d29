// Standard input and output as a blocking byte stream. They stay out of asio, which cannot wait
// on a regular file and would leave a shared terminal or socket non-blocking.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace graphdef {

class StdioChannel {
 public:
  StdioChannel();
  StdioChannel(const StdioChannel&) = delete;
  StdioChannel& operator=(const StdioChannel&) = delete;
  ~StdioChannel();

  // Returns 0 at the end of input, and after StopReading.
  size_t Read(char* buffer, size_t capacity);
  // Wakes a Read on another thread.
  void StopReading();

  // Returns false if nobody listens any more.
  static bool Write(std::string_view bytes);

 private:
  std::array<int, 2> stop_pipe_{};
};

}  // namespace graphdef
