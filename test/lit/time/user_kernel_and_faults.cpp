// The total and each share match the program's own CPU clock, wherever the time is spent.
// RUN: %{cxx} -O2 %s %{link} && %{unprivileged} ./a.out > truth && %{judge} work.pb
// EXPECT: near(ms(), total, 0.05)
// EXPECT: abs(share("user_code") - user / total) <= 0.03
// EXPECT: abs(share("system_calls") - system / total) <= 0.03
// EXPECT: abs(share("page_faults") - faults / total) <= 0.03
// Counts follow time, since folded stacks have nothing else.
// EXPECT: abs(count("system_calls") / count() - system / total) <= 0.03
// RUN: NEXUS_OPTIONS=sampler=timer ./a.out > truth && %{judge} work.pb TIMER
// TIMER: near(ms(), total, 0.05)
#include <fcntl.h>
#include <sys/mman.h>

#include "truth.h"

OWN_FRAME double user_code() { return burn(200); }

OWN_FRAME double system_calls() {
  static char buffer[1 << 16];
  static const int zeros = open("/dev/zero", O_RDONLY);
  return repeat_for(175, [] { REQUIRE(read(zeros, buffer, sizeof buffer) > 0); });
}

OWN_FRAME double page_faults() {
  return repeat_for(125, [] {
    constexpr size_t kSize = 1 << 20;
    auto* memory =
        static_cast<volatile char*>(mmap(nullptr, kSize, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    for (size_t i = 0; i < kSize; i += 4096) memory[i] = 1;
    munmap(const_cast<char*>(memory), kSize);
  });
}

[[nexus::profile]] void work() {
  double user = 0;
  double system = 0;
  double faults = 0;
  for (int i = 0; i < 4; ++i) {
    user += user_code();
    system += system_calls();
    faults += page_faults();
  }
  tell("user", user);
  tell("system", system);
  tell("faults", faults);
  tell("total", user + system + faults);
}

int main() { work(); }
