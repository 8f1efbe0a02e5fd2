// An unwind table may find a frame through any register. The loader's lazy binding does, and so do OpenSSL's ciphers.
// REQUIRES: x86_64
// RUN: %{cxx} -O2 %s %{link} -Wl,-z,lazy
// RUN: LD_BIND_NOT=1 NEXUS_OPTIONS=hz=4000 ./a.out && %{judge} work.pb
// EXPECT: all(ms(name) == ms(name + " < run < work < main") > 20 for name in ["by_r11", "by_rbx"])
// EXPECT: all(ms(name) == ms(name + " < by_rbx < run < work < main") > 10 for name in ["saves_rbx", "leaves_rbx"])
// EXPECT: ms("binds") == ms("binds < run < work < main") > 40 and ms("[incomplete]") == 0
#include <cstdlib>

#include "truth.h"

using Routine = void(long rounds);
extern "C" Routine by_r11, by_rbx;
asm(R"(
  .text
  .type by_r11, @function
by_r11:
  .cfi_startproc
  mov %rsp, %r11
  .cfi_def_cfa_register %r11
  sub $200, %rsp
  and $-64, %rsp
1:
  dec %rdi
  jnz 1b
  mov %r11, %rsp
  .cfi_def_cfa_register %rsp
  ret
  .cfi_endproc
  .size by_r11, . - by_r11

  .type by_rbx, @function
by_rbx:
  .cfi_startproc
  push %rbx
  .cfi_adjust_cfa_offset 8
  .cfi_offset %rbx, -16
  mov %rsp, %rbx
  .cfi_def_cfa_register %rbx
  sub $200, %rsp
  and $-64, %rsp
  mov %rdi, %rsi
1:
  dec %rsi
  jnz 1b
  call saves_rbx
  call leaves_rbx
  mov %rbx, %rsp
  .cfi_def_cfa_register %rsp
  pop %rbx
  .cfi_adjust_cfa_offset -8
  ret
  .cfi_endproc
  .size by_rbx, . - by_rbx

  .type saves_rbx, @function
saves_rbx:
  .cfi_startproc
  push %rbx
  .cfi_adjust_cfa_offset 8
  .cfi_offset %rbx, -16
  mov %rdi, %rbx
1:
  dec %rbx
  jnz 1b
  pop %rbx
  .cfi_adjust_cfa_offset -8
  ret
  .cfi_endproc
  .size saves_rbx, . - saves_rbx

  .type leaves_rbx, @function
leaves_rbx:
  .cfi_startproc
1:
  dec %rdi
  jnz 1b
  ret
  .cfi_endproc
  .size leaves_rbx, . - leaves_rbx
)");

// With LD_BIND_NOT, the loader binds the function again at each call.
OWN_FRAME void binds(long rounds) {
  for (long i = 0; i < rounds / 1000; ++i) srand48(i);
}

OWN_FRAME void run(Routine* routine, double ms) {
  repeat_for(ms, [&] { routine(1'000'000); });
}

[[nexus::profile]] OWN_FRAME void work() {
  run(by_r11, 50);
  run(by_rbx, 100);
  run(binds, 50);
}

int main() { work(); }
