// What differs on aarch64: how to make a system call, and where a signal's context has the registers.
#pragma once

#include <ucontext.h>

#include <cstdint>

#include "wire/record.h"
#include "wire/signature.h"

namespace nexus::probe::cpu {

inline long system_call(long number, long a, long b, long c, long d, long e, long f) {
  register long x8 asm("x8") = number;
  register long x0 asm("x0") = a;
  register long x1 asm("x1") = b;
  register long x2 asm("x2") = c;
  register long x3 asm("x3") = d;
  register long x4 asm("x4") = e;
  register long x5 asm("x5") = f;
  asm volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5) : "memory");
  return x0;
}

using wire::strip_signature;

// The frame pointer leads an unwinder back to the first stack.
[[gnu::noinline]] inline void call_on_stack(void (*function)(void*), void* argument, uint64_t top) {
  register void* x0 asm("x0") = argument;
  register void (*x1)(void*) asm("x1") = function;
  register uint64_t x2 asm("x2") = top;
  register void* x3 asm("x3") = __builtin_frame_address(0);
  asm volatile("mov x19, sp; mov sp, x2; blr x1; mov sp, x19"
               : "+r"(x0), "+r"(x1), "+r"(x2), "+r"(x3)
               :
               : "x19", "x30", "cc", "memory");
}

inline wire::Registers interrupted(const ucontext_t& context) {
  const mcontext_t& state = context.uc_mcontext;
  return {state.pc + 1, state.sp, state.regs[29], strip_signature(state.regs[30])};
}

// Stores them in the order of their DWARF numbers, and returns how many there are.
inline size_t copy_general_registers(const ucontext_t& context, uint64_t* words) {
  // The volatile keeps the loop from becoming a call of memcpy.
  for (const volatile auto& value : context.uc_mcontext.regs) *words++ = value;
  return wire::kMostGeneralRegisters;
}

constexpr uint64_t kRedZone = 0;

// The code that a signal handler returns to: mov x8, 139; svc 0.
constexpr uint8_t kSignalReturn[] = {0x68, 0x11, 0x80, 0xd2, 0x01, 0x00, 0x00, 0xd4};

// The return address that makecontext has given to a new fiber's first function.
inline uint64_t return_address_of(const ucontext_t& context) { return context.uc_mcontext.regs[30]; }

// The architecture promises a steady counter, so the kernel need not be asked.
constexpr const char* kClockSource = nullptr;
inline bool counter_is_steady() { return true; }

}  // namespace nexus::probe::cpu
