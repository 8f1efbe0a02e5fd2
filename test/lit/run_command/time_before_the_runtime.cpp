// What a whole program spends before the runtime is loaded is in its total, and is not counted again after an exec.
// RUN: g++ -O2 %{includes} %s -o program
// RUN: nexus run -o once.pb ./program > truth && %{judge} once.pb
// EXPECT: near(ms("[loading]"), early, 0.15) and near(ms(), cpu, 0.05)
// RUN: nexus run -o twice.pb ./program -- again > truth && %{judge} twice.pb EXEC
// EXEC: near(ms("[loading]"), early, 0.15) and ms() < 1.02 * cpu
#include "truth.h"

void start_slowly(int /*argc*/, char** /*argv*/, char** /*environment*/) { burn(100); }
[[gnu::section(".preinit_array"), gnu::used]] static auto* const slow_start = start_slowly;

int main(int argc, char** argv) {
  burn(200);
  if (argc > 1) execl(argv[0], argv[0], nullptr);
  tell("early", 100);
  tell("cpu", process_ms());
}
