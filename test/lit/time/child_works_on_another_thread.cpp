// No signal tells that such a child is busy, so its time is named as it exits.
// RUN: %{cxx} -O2 %s %{link} && %{await} ./a.out > truth && %{judge} start.[0-9]*.pb
// EXPECT: near(ms("[unsampled]"), cpu, 0.1)
#include <sys/wait.h>

#include <thread>

#include "truth.h"

[[nexus::profile]] void start() {
  if (fork() == 0) {
    std::thread([] { tell("cpu", burn(200)); }).join();
    exit(0);
  }
  wait(nullptr);
}

int main() { start(); }
