// A sample in the program's own signal handler goes on into the interrupted code, and shows nothing of Nexus.
// RUN: %{cxx} -O2 %s %{link} && ./a.out && %{judge} work.pb
// On an alternate stack that lies above the scope's frame, the scope is not taken for one that longjmp has left.
// RUN: ./a.out alternate && %{judge} work.pb && %{judge} work.pb ALTERNATE
// ALTERNATE: near(ms("on_signal", "work"), 100, 0.15)
// EXPECT: share("on_signal", "raise < work < main") > 0.9 and ms("nexus::*", "raise") == 0
// A sample may well fall into the code that opens or closes the call.
// EXPECT: ms("nexus::*") == ms("nexus::probe::*_slowly < work")
#include <csignal>

#include "truth.h"

OWN_FRAME void on_signal(int /*signal*/) { burn(100); }

[[nexus::profile]] OWN_FRAME void work() {
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = SA_ONSTACK;
  sigaction(SIGUSR1, &action, nullptr);
  raise(SIGUSR1);
}

int main(int argc, char** /*argv*/) {
  char memory[1 << 16];
  const stack_t alternate{memory, 0, sizeof memory};
  if (argc > 1) sigaltstack(&alternate, nullptr);
  work();
}
