// What V8 and HotSpot do to a stack, in a program that is laid out as Node.js is: at a fixed address, with gaps.
// REQUIRES: x86_64
// RUN: %{cxx} -O2 %s %{link} -no-pie -Wl,-z,max-page-size=0x200000 && ./a.out && %{judge} work.pb
// A part of the program that is mapped a second time keeps its names.
// EXPECT: ms("built_in < run < work < main") > 40
// An interpreter pushes return addresses by hand, and keeps pointers to code in its frames.
// EXPECT: ms("? < ? < run < work < main") > 40 and ms("[incomplete]") == 0
#include <fcntl.h>
#include <sys/mman.h>

#include <cstdint>
#include <cstring>

#include "truth.h"

extern "C" const char __executable_start[], built_in[], interpreter[], interpreter_end[];
asm(R"(
  .text
  .balign 4096
built_in:
  dec %rdi
  jnz built_in
  ret

interpreter:
  push %rbp
  mov %rsp, %rbp
  lea 1f(%rip), %rax
  push %rax
  push %rax
  jmp 3f
1:
  lea 2f(%rip), %rax
  jmp *%rax
2:
  leave
  ret
3:
  dec %rdi
  jnz 3b
  ret
interpreter_end:
)");

OWN_FRAME void run(void* code) {
  REQUIRE(code != MAP_FAILED);
  repeat_for(60, [&] { reinterpret_cast<void (*)(long)>(code)(1'000'000); });
}

[[nexus::profile]] OWN_FRAME void work() {
  const int program = open("/proc/self/exe", O_RDONLY);
  run(mmap(nullptr, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, program, built_in - __executable_start));
  void* code = mmap(nullptr, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  run(memcpy(code, interpreter, interpreter_end - interpreter));
}

int main() { work(); }
