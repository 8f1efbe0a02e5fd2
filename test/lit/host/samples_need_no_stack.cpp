// Threads that never make a profiled call run on fibers that have no room for a signal frame, and are sampled there.
// Some were born before the first call, and one has had an alternate stack of its own for a while.
// RUN: %{cxx} -O2 %s %{link} -Wl,-z,now && %{cxx} -O2 -static %s %{build}/lib/libnexus_rt.a -o static
// RUN: for sampler in auto timer; do NEXUS_OPTIONS=sampler=$sampler ./a.out all > truth && %{judge} work.pb || exit; done
// RUN: NEXUS_OPTIONS=sampler=timer ./static > truth && %{judge} work.pb
// A host that knows nothing of Nexus loads it with a library.
// RUN: %{cxx} -O2 -shared -fPIC -Dmain=run %s %{link} -Wl,-z,now -o libwork.so
// RUN: echo 'int run(int, char**); int main(int c, char** v) { run(c, v); }' | clang++ -xc++ - -xnone ./libwork.so -o host
// RUN: NEXUS_OPTIONS=sampler=timer ./host all > truth && %{judge} work.pb
// EXPECT: near(ms("crunch"), crunched, 0.15)
#include <sys/mman.h>
#include <ucontext.h>

#include <atomic>
#include <csignal>
#include <latch>
#include <thread>

#include "truth.h"

std::atomic<double> crunched = 0;

OWN_FRAME void crunch() { spin(150'000'000); }

void run_on_tiny_fiber() {
  constexpr size_t kGuard = 65536;
  constexpr size_t kStack = 768;
  auto* memory = static_cast<char*>(mmap(nullptr, 2 * kGuard, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  REQUIRE(mprotect(memory + kGuard, kGuard, PROT_READ | PROT_WRITE) == 0);
  ucontext_t home;
  ucontext_t fiber;
  getcontext(&fiber);
  fiber.uc_stack = {memory + kGuard, 0, kStack};
  fiber.uc_link = &home;
  makecontext(&fiber, crunch, 0);
  const double start = thread_ms();
  swapcontext(&home, &fiber);
  crunched += thread_ms() - start;
}

// The program sees its own alternate stacks, and no other.
void use_own_stack() {
  static char memory[1 << 16];
  stack_t old{};
  const stack_t own{memory, 0, sizeof memory};
  REQUIRE(sigaltstack(&own, &old) == 0 && old.ss_flags == SS_DISABLE);
  const stack_t none{nullptr, SS_DISABLE, 0};
  REQUIRE(sigaltstack(&none, &old) == 0 && old.ss_sp == memory);
  REQUIRE(sigaltstack(nullptr, &old) == 0 && old.ss_flags == SS_DISABLE);
  run_on_tiny_fiber();
}

[[nexus::profile]] void work(std::latch& has_begun, std::thread& early, bool has_hooks) {
  has_begun.count_down();
  early.join();
  std::thread(run_on_tiny_fiber).join();
  if (has_hooks) std::thread(use_own_stack).join();
}

int main(int argc, char** /*argv*/) {
  std::latch has_begun(1);
  std::thread early([&] { has_begun.wait(), run_on_tiny_fiber(); });
  work(has_begun, early, argc > 1);
  tell("crunched", crunched);
  return 0;
}
