// Fibers on small stacks switch inside scopes, and one moves to another thread.
// RUN: %{cxx} -O2 %s %{link} && NEXUS_OPTIONS='hz=5000 threads=caller' ./a.out && %{judge} task.pb
// Their stacks may also be parts of the thread's own.
// RUN: NEXUS_OPTIONS='hz=5000 threads=caller' ./a.out local && %{judge} task.pb
// EXPECT: stat("calls") == 4 and near(ms("red"), 100, 0.15) and near(ms("blue"), 100, 0.15)
// EXPECT: ms("red") == ms("red < task", "fiber") and ms("red", "main") + ms("red", "blue") + ms("blue", "main") == 0
// EXPECT: ms("[incomplete]") < 5 and ms("afterwards") == 0
#include <sys/mman.h>
#include <ucontext.h>

#include <thread>
#include <utility>

#include "truth.h"

struct Fiber {
  ucontext_t context;
  ucontext_t* scheduler;
  void (*step)();
  bool done;
};
Fiber* starting;
constexpr size_t kSize = 32768;
char* local_stacks;

OWN_FRAME void red() { burn(2); }
OWN_FRAME void blue() { burn(2); }
OWN_FRAME void nothing() {}
OWN_FRAME void afterwards() { burn(50); }

// Its recursion is part of the fiber's one call.
[[nexus::profile]] OWN_FRAME void task(Fiber& self, int depth) {
  if (depth > 0) return task(self, depth - 1);
  for (int i = 0; i < 50; ++i) {
    self.step();
    swapcontext(&self.context, self.scheduler);
  }
}

OWN_FRAME void fiber() {
  Fiber& self = *starting;
  task(self, 3);
  self.done = true;
  setcontext(self.scheduler);
}

void resume(Fiber& self) {
  ucontext_t scheduler;
  self.scheduler = &scheduler;
  if (!self.done) swapcontext(&scheduler, &self.context);
}

void start(Fiber& self, void (*step)()) {
  auto* memory =
      static_cast<char*>(mmap(nullptr, kSize + 8192, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) + 4096;
  REQUIRE(mprotect(memory, kSize, PROT_READ | PROT_WRITE) == 0);
  if (local_stacks != nullptr) memory = std::exchange(local_stacks, local_stacks + kSize);
  getcontext(&self.context);
  self.context.uc_stack = {memory, 0, kSize};
  self.step = step;
  makecontext(&self.context, fiber, 0);
  starting = &self;
  resume(self);
}

int main(int argc, char** /*argv*/) {
  char stacks[4 * kSize];
  if (argc > 1) local_stacks = stacks;
  static Fiber fibers[4];
  start(fibers[0], red);
  start(fibers[1], blue);
  start(fibers[2], nothing);
  while (!fibers[1].done) {
    for (int i = 0; i < 3; ++i) resume(fibers[i]);
  }
  start(fibers[3], nothing);
  std::thread([] {
    while (!fibers[3].done) resume(fibers[3]);
  }).join();
  afterwards();
}
