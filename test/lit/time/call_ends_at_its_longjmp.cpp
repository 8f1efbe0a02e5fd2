// What a thread does after a longjmp is not the time of the call that it left.
// RUN: %{cxx} -O2 %s %{link} -o seen
// RUN: for sampler in auto timer; do export NEXUS_OPTIONS=sampler=$sampler; for after in sleeps frees; do \
// RUN:   ./seen $after > truth && %{judge} fail.pb && %{judge} fail.pb TIMED || exit; done; done
// EXPECT: stat("calls") == 1 and ms() < 5 and ms("afterwards") == 0
// TIMED: stat("total_ns") / 1e6 <= until_landing
// RUN: NEXUS_OPTIONS='clock=wall threads=all' ./seen sleeps > truth && %{judge} fail.pb WALL
// WALL: ms("afterwards") == 0 and ms() <= 2 * until_landing + 2
// Where setjmp is in a file that the plugin has not seen, the stacks show that the call is gone.
// RUN: clang++ -O2 -DLANDING -w -c %{includes} %s -o landing.o && %{cxx} -O2 -DNO_LANDING %s landing.o %{link} -o unseen
// RUN: for sampler in auto timer; do export NEXUS_OPTIONS=sampler=$sampler; ./unseen frees > truth && %{judge} fail.pb || exit; done
#include <csetjmp>
#include <string_view>
#include <thread>
#include <vector>

#include "truth.h"

void protect(jmp_buf& target, void (*body)(), void (*afterwards)());

#ifndef NO_LANDING
OWN_FRAME void protect(jmp_buf& target, void (*body)(), void (*afterwards)()) {
  if (setjmp(target) == 0) body();
  afterwards();
}
#endif

#ifndef LANDING
jmp_buf target;
bool sleeps = false;
double start_ms = 0;

[[nexus::profile]] void fail() { longjmp(target, 1); }

OWN_FRAME void descend(int depth) {
  char untouched[256];
  asm volatile("" : : "r"(untouched) : "memory");
  depth == 0 ? fail() : descend(depth - 1);
}

// Its frame covers the one that was left without overwriting it, and libc's below it have no frame pointers.
OWN_FRAME void afterwards() {
  char untouched[4096];
  asm volatile("" : : "r"(untouched) : "memory");
  tell("until_landing", wall_ms() - start_ms);
  if (sleeps) return std::thread([] { burn(200); }).join();
  std::vector<void*> blocks(1'000'000);
  for (void*& block : blocks) block = malloc(40);
  for (size_t i = 0; i < blocks.size(); ++i) free(blocks[i * 7919 % blocks.size()]);
}

int main(int /*argc*/, char** argv) {
  sleeps = std::string_view(argv[1]) == "sleeps";
  start_ms = wall_ms();
  protect(target, [] { descend(3); }, afterwards);
}
#endif
