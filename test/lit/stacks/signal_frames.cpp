// A sample in the program's own signal handler goes on into the interrupted code, and shows nothing of Nexus.
// RUN: %{cxx} -O2 %s %{link} && ./a.out && %{judge} work.pb
// EXPECT: share("on_signal", "raise < work < main") > 0.9 and ms("nexus::*") == 0
#include <csignal>

#include "truth.h"

OWN_FRAME void on_signal(int /*signal*/) { burn(100); }

[[nexus::profile]] OWN_FRAME void work() {
  signal(SIGUSR1, on_signal);
  raise(SIGUSR1);
}

int main() { work(); }
