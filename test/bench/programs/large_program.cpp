// Takes orders, and answers each with a line: "all" runs every generated function, "few" only some, and "write"
// writes the profile.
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
    if (order == "write" && !nexus::flush()) return 1;
    if (order != "write") std::cout << run(order == "all" ? kFunctionCount : 100);
    std::cout << '\n' << std::flush;
  }
}
