// A main() for builds without libFuzzer. It runs the fuzz target on each file given as an argument.
#include <fmt/core.h>

#include <span>

#include "tests/fuzz/target.h"
#include "tests/support/fixture.h"

int main(int argc, char** argv) {
  for (const char* path : std::span(argv + 1, argv + argc)) {
    fmt::print("{}\n", path);
    graphdef::fuzz::Try(graphdef::testing::ReadSource(std::filesystem::absolute(path).string()));
  }
}
