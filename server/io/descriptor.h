// An open file descriptor, and the error for a system call that fails on a file.
#pragma once

#include <unistd.h>

#include <string_view>

namespace graphdef {

// Owns a file descriptor. A negative number stands for a file that could not be opened.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  int get() const { return number_; }

 private:
  int number_;
};

// Throws the InputError "PATH: cannot ACTION it: REASON", where `error` is an errno value.
[[noreturn]] void ThrowFileError(std::string_view action, std::string_view path, int error);

}  // namespace graphdef
