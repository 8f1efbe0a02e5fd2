// RUN: clang++ -O2 %{includes} %s -o server
// The output is there when the window ends, and the program runs on: it stops only once it has seen the file.
// RUN: timeout 100 nexus run -o window.pb --delay 300ms --duration 400ms ./server -- window.pb
// RUN: %{judge} window.pb WINDOW
// WINDOW: 10 < ms("serves") < 440 and ms("starts") == 0
// Ctrl-C still leaves a flame graph.
// RUN: { setsid -w env --default-signal=INT nexus run -o stopped.pb ./server; test $? = 130; } && %{judge} stopped.pb
// EXPECT: near(ms("serves"), 100, 0.15)
#include <csignal>

#include "truth.h"

OWN_FRAME void starts() { spin(5'000'000); }
OWN_FRAME void serves() { burn(100); }

int main(int argc, char** argv) {
  starts();
  serves();
  if (argc == 1) kill(0, SIGINT);
  while (access(argv[1], F_OK) != 0) serves();
}
