// Whatever the frame pointer holds, nothing faults and the stack is marked.
// REQUIRES: x86_64
// RUN: %{cxx} -O2 %s %{link} && NEXUS_OPTIONS=hz=10000 ./a.out && %{judge} work.pb
// RUN: NEXUS_OPTIONS=hz=10000 ./a.out mapped && %{judge} work.pb
// EXPECT: ms("spin_with") > 200 and ms("spin_with", "work", "[incomplete]") > 0.99 * ms("spin_with")
// EXPECT: ms("spin_with", "main") < 0.01 * ms("spin_with")
#include <sys/mman.h>

#include <csignal>
#include <cstdint>
#include <initializer_list>

#include "truth.h"

// Its unwind table says that the frame pointer is good.
extern "C" void spin_with(uintptr_t frame_pointer, long rounds);
asm(R"(
  .text
  .type spin_with, @function
spin_with:
  .cfi_startproc
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rdi, %rbp
  .cfi_def_cfa_register %rbp
1:
  dec %rsi
  jnz 1b
  pop %rbp
  .cfi_def_cfa %rsp, 8
  ret
  .cfi_endproc
  .size spin_with, . - spin_with
)");

// The guard page is the next one above the stack pointer's, and is made after samples have walked across it.
OWN_FRAME void beside_a_guard(bool is_mapped) {
  alignas(4096) volatile uintptr_t local[2 * 512] = {};
  auto* const page = const_cast<uintptr_t*>(local);
  burn(10);
  REQUIRE(is_mapped ? mmap(page, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == page
                    : mprotect(page, 4096, PROT_NONE) == 0);
  for (int i = 0; i < 30; ++i) spin_with(reinterpret_cast<uintptr_t>(page), 2'000'000);
  REQUIRE(mprotect(page, 4096, PROT_READ | PROT_WRITE) == 0);
}

[[nexus::profile]] void work(bool is_mapped) {
  signal(SIGSEGV, [](int) { _exit(91); });
  beside_a_guard(is_mapped);
  const auto guard =
      reinterpret_cast<uintptr_t>(mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  alignas(4096) volatile uintptr_t local[3 * 512] = {};
  const auto at = [&](size_t index) { return reinterpret_cast<uintptr_t>(&local[index]); };
  local[0] = at(0);
  local[1] = reinterpret_cast<uintptr_t>(&spin_with) + 5;
  // A guard page within the thread's own stack.
  REQUIRE(mprotect(reinterpret_cast<void*>(at(1024)), 4096, PROT_NONE) == 0);
  for (const uintptr_t bad :
       {uintptr_t{0}, at(2) + 1, UINTPTR_MAX - 7, UINTPTR_MAX - 15, at(0), guard, at(1024), at(1023)}) {
    repeat_for(40, [&] { spin_with(bad, 2'000'000); });
  }
  mprotect(reinterpret_cast<void*>(at(1024)), 4096, PROT_READ | PROT_WRITE);
}

int main(int argc, char** /*argv*/) { work(argc > 1); }
