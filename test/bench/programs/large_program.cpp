// Runs generated functions, and writes the profile each time that it is told to: "all" runs every function, and
// "few" only some. It answers each order with a line.
#include <nexus/nexus.h>

#include <cstdint>
#include <iostream>
#include <string>

extern uint64_t (*const kFunctions[])(uint64_t);
extern const size_t kFunctionCount;

[[nexus::profile("large.pb", "hz=10000")]] uint64_t run(size_t functions) {
  uint64_t state = 1;
  for (size_t i = 0; i < functions; ++i) state = kFunctions[i](state);
  return state;
}

int main() {
  std::cout << run(0) << '\n' << std::flush;
  for (std::string order; std::getline(std::cin, order);) {
    const uint64_t state = run(order == "all" ? kFunctionCount : 100);
    if (!nexus::flush()) return 1;
    std::cout << state << '\n' << std::flush;
  }
}
