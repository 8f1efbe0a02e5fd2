// A trace whose reader has stopped holds up only itself, and each trace_overflow keeps its meaning.
// RUN: %{cxx} -O2 %s %{link} && env PYTHONPATH=%{source}/test/soak %{python} -B %S/Inputs/stalled_reader.py %{check_trace}
#include <iostream>
#include <string>
#include <thread>

#include "truth.h"

[[nexus::trace]] void nest(int levels) {
  if (levels > 1) nest(levels - 1);
}
[[nexus::trace("none")]] void tick() { usleep(1000); }
[[nexus::profile]] void work() { burn(20); }

int main() {
  const std::jthread ticker([](const std::stop_token& token) {
    while (!token.stop_requested()) tick();
  });
  std::cout << getpid() << '\n' << std::flush;
  for (std::string command; std::getline(std::cin, command); std::cout << "0\n" << std::flush) {
    if (command == "work") work();
    for (int i = 0; command == "flood" && i < 300'000; ++i) nest(3);
  }
}
