// Assembly with no unwind table, type or size is named, and is walked by what its instructions do.
// REQUIRES: x86_64
// RUN: %{cxx} -O2 %s %{link} && NEXUS_OPTIONS=hz=4000 ./a.out && %{judge} work.pb
// EXPECT: all(ms(name) == ms(name + " < run < work < main") > 20 for name in ["bare", "clobbers", "realigns", "calls_back"])
// EXPECT: ms("callback") == ms("callback < calls_back < run") > 20
// An interpreter shows no return, so its frame pointer is followed where that cannot pass over a caller.
// EXPECT: ms("interprets < run < work < main") > 20 and ms("interprets") == ms("interprets < run")
// Where neither helps, the stack is marked, and has no invented frame.
// EXPECT: ms("hopeless < work < [incomplete]") > 20 and ms("hopeless", "main") == ms("hopeless < run < work < main")
#include <initializer_list>

#include "truth.h"

using Routine = void(long rounds);
extern "C" Routine bare, clobbers, realigns, calls_back, interprets, hopeless;
asm(R"(
  .text
bare:
  dec %rdi
  jnz bare
  ret

clobbers:
  push %rbp
  push %rbx
  sub $200, %rsp
  mov $1, %ebp
1:
  dec %rdi
  jnz 1b
  add $200, %rsp
  pop %rbx
  pop %rbp
  ret

realigns:
  push %rbp
  mov %rsp, %rbp
  and $-64, %rsp
1:
  dec %rdi
  jnz 1b
  leave
  ret

calls_back:
  push %rbx
  call callback
  # The shortest way on leads through a call that never returns.
  test %rsp, %rsp
  jnz 1f
  call abort@PLT
  push %rax
  jmp 2f
1:
  call getpid@PLT
  call getpid@PLT
2:
  pop %rbx
  ret

interprets:
  push %rbp
  mov %rdi, %rax
1:
  dec %rax
  jnz 1b
  mov %rsp, %rbp
  push $0
  lea 2f(%rip), %rax
1:
  dec %rdi
  jnz 1b
  jmp *%rax
2:
  leave
  ret

hopeless:
  push %rbp
  push $0
  xor %ebp, %ebp
  lea 2f(%rip), %rax
1:
  dec %rdi
  jnz 1b
  jmp *%rax
2:
  pop %rax
  pop %rbp
  ret
)");

extern "C" OWN_FRAME void callback(long rounds) { spin(rounds); }

OWN_FRAME void run(Routine* routine) {
  repeat_for(50, [&] { routine(1'000'000); });
}

[[nexus::profile]] OWN_FRAME void work() {
  for (Routine* routine : {bare, clobbers, realigns, calls_back, interprets, hopeless}) run(routine);
}

int main() { work(); }
