// The copy of a fiber's stack runs past its top, into memory that another thread keeps taking away.
// REQUIRES: x86_64
// RUN: %{cxx} -O2 %s %{link} && NEXUS_OPTIONS=hz=10000 ./a.out && %{judge} fiber.pb
// EXPECT: ms("without_rule") > 200
#include <sys/mman.h>
#include <ucontext.h>

#include <atomic>
#include <thread>

#include "truth.h"

// No compact rule can describe this frame, so every sample in it needs a copy.
extern "C" void without_rule(long rounds);
asm(R"(
  .text
  .type without_rule, @function
without_rule:
  .cfi_startproc
  .cfi_signal_frame
1:
  dec %rdi
  jnz 1b
  ret
  .cfi_endproc
  .size without_rule, . - without_rule
)");

std::atomic<bool> done = false;

[[nexus::profile("threads=caller")]] void fiber() {
  repeat_for(400, [] { without_rule(5'000'000); });
  done = true;
}

int main() {
  constexpr size_t kSize = 65536;
  auto* memory = static_cast<char*>(
      mmap(nullptr, 2 * kSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  const std::jthread neighbour([&] {
    for (int i = 0; !done; ++i) mprotect(memory + kSize, kSize, i % 2 == 0 ? PROT_NONE : PROT_READ);
  });
  ucontext_t own;
  ucontext_t other;
  getcontext(&other);
  other.uc_stack = {memory, 0, kSize};
  other.uc_link = &own;
  makecontext(&other, fiber, 0);
  swapcontext(&own, &other);
}
