// RUN: %{cxx} -O2 %s %{link} && ./a.out > truth && %{judge} paused.pb PAUSED
// PAUSED: ms("hidden") == 0 and near(ms("seen"), 200, 0.1)
// RUN: NEXUS_OPTIONS='delay=300ms duration=400ms' ./a.out window > truth && %{judge} windowed.pb WINDOW
// WINDOW: ms("hidden") == 0 and surely * 0.85 < ms("seen") < at_most * 1.1
// RUN: NEXUS_OPTIONS=delay=1h ./a.out 2>&1 | FileCheck %s
// CHECK: 0 samples; the program ended before its delay did
#include <nexus/nexus.h>

#include "truth.h"

OWN_FRAME double seen(double ms) { return burn(ms); }
OWN_FRAME void hidden(double ms) { burn(ms); }

[[nexus::profile]] void paused() {
  seen(100);
  nexus::pause();
  hidden(100);
  nexus::resume();
  seen(100);
}

// The window is counted from a moment between `before` and the first line here.
[[nexus::profile]] void windowed(double before) {
  const double after = wall_ms();
  double surely = 0;
  double at_most = 0;
  while (wall_ms() < before + 200) hidden(1);
  while (wall_ms() < after + 800) {
    const double start = wall_ms();
    const double cpu = seen(1);
    if (start > after + 300 && wall_ms() < before + 700) surely += cpu;
    if (wall_ms() > before + 300 && start < after + 700) at_most += cpu;
  }
  hidden(50);
  tell("surely", surely);
  tell("at_most", at_most);
}

int main(int argc, char** /*argv*/) { argc > 1 ? windowed(wall_ms()) : paused(); }
