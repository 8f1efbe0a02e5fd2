// Fibers on small stacks switch inside scopes, and one moves to another thread.
// RUN: %{cxx} -O2 %s %{link} && NEXUS_OPTIONS='hz=5000 threads=caller' ./a.out && %{judge} task.pb
// EXPECT: stat("calls") == 4 and near(ms("red"), 100, 0.15) and near(ms("blue"), 100, 0.15)
// EXPECT: ms("red") == ms("red < task", "fiber") and ms("red", "main") + ms("red", "blue") + ms("blue", "main") == 0
// EXPECT: ms("[incomplete]") < 5 and ms("afterwards") == 0
#include <sys/mman.h>
#include <ucontext.h>

#include <thread>

#include "truth.h"

struct Fiber {
  ucontext_t context;
  ucontext_t* scheduler;
  void (*step)();
  bool done;
};
Fiber* starting;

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
  constexpr size_t kSize = 32768;
  auto* memory = static_cast<char*>(mmap(nullptr, kSize + 8192, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  REQUIRE(mprotect(memory + 4096, kSize, PROT_READ | PROT_WRITE) == 0);
  getcontext(&self.context);
  self.context.uc_stack = {memory + 4096, 0, kSize};
  self.step = step;
  makecontext(&self.context, fiber, 0);
  starting = &self;
  resume(self);
}

int main() {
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
