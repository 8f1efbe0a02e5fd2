// Functions that start in every way that a detour must move. Each returns its argument plus 1.
#define FUNCTION(name) .balign 16; .globl name; .type name, %function; name:
#define END(name) .size name, . - name
// Code that leaves no padding.
#define CROWD .balign 16, 0xf4

  .text
  CROWD
#if defined(__x86_64__)
FUNCTION(single_pushes)
  push %rbp; push %rbx; push %r12; lea 1(%rdi), %rax; pop %r12; pop %rbx; pop %rbp; ret
END(single_pushes)
  CROWD
FUNCTION(landing)
  endbr64; push %rbx; lea 1(%rdi), %rbx; mov %rbx, %rax; pop %rbx; ret
END(landing)
  CROWD
FUNCTION(relative_data)
  mov one(%rip), %rax; add %rdi, %rax; ret
END(relative_data)
  CROWD
FUNCTION(relative_data_and_more)
  cmpq $1, one(%rip); sete %al; movzbl %al, %eax; add %rdi, %rax; ret
END(relative_data_and_more)
  CROWD
FUNCTION(jump)
  {disp32} jmp add_one
END(jump)
  CROWD
FUNCTION(call_after_push)
  push %rbx; call add_one; pop %rbx; ret
END(call_after_push)
  CROWD
// Its own bytes would lead back into this library.
FUNCTION(padded)
  xor %ecx, %ecx; {disp32} jmp add_one
END(padded)
  .balign 16
add_one:
  lea 1(%rdi), %rax; ret
#else
FUNCTION(single_pushes)
  stp x29, x30, [sp, -16]!; add x0, x0, 1; ldp x29, x30, [sp], 16; ret
END(single_pushes)
FUNCTION(landing)
  hint 25; add x0, x0, 1; hint 29; ret
END(landing)
FUNCTION(relative_data)
  adrp x1, one; ldr x1, [x1, :lo12:one]; add x0, x0, x1; ret
END(relative_data)
FUNCTION(relative_data_and_more)
  tbnz x0, 0, add_one; orr x0, x0, 1; ret
END(relative_data_and_more)
FUNCTION(jump)
  b add_one
END(jump)
FUNCTION(call_after_push)
  cbnz x0, add_one; mov x0, 1; ret
END(call_after_push)
FUNCTION(padded)
  cbz x0, add_one; add x0, x0, 1; ret
END(padded)
add_one:
  add x0, x0, 1; ret
#endif

  .data
  .balign 8
one: .quad 1
  .section .note.GNU-stack, "", %progbits
