// The collector may stand still over new code. Until it has learned the rules every sample copies the stack, and half
// a second of such samples must not be lost.
// RUN: clang -xc -O2 -fomit-frame-pointer -fPIC -shared -DLIBRARY %s -o libdescend.so
// RUN: %{cxx} -O2 %s -L. -ldescend -Wl,-rpath,$PWD %{link} && ./a.out && %{judge} work.pb
// EXPECT: ms("[lost]") == 0 and near(ms("at_the_bottom", "descend < work < main"), 600, 0.1)
#ifdef LIBRARY
void descend(int levels, void (*at_the_bottom)(void)) {
  volatile char room[256];
  room[0] = 0;
  levels > 0 ? descend(levels - 1, at_the_bottom) : at_the_bottom();
  room[1] = 0;
}
#else
#include <csignal>

#include "collector.h"

extern "C" void descend(int levels, void (*at_the_bottom)());

OWN_FRAME void at_the_bottom() { burn(600); }

[[nexus::profile]] void work() {
  const pid_t collector = collector_pid();
  kill(collector, SIGSTOP);
  descend(50, at_the_bottom);
  kill(collector, SIGCONT);
}

int main() { work(); }
#endif
