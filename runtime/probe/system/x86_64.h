// What differs on x86-64: how to make a system call, and where a signal's context has the registers.
#pragma once

#include <cpuid.h>
#include <ucontext.h>

#include <cstdint>

#include "wire/record.h"
#include "wire/signature.h"

namespace nexus::probe::cpu {

inline long system_call(long number, long a, long b, long c, long d, long e, long f) {
  register long r10 asm("r10") = d;
  register long r8 asm("r8") = e;
  register long r9 asm("r9") = f;
  asm volatile("syscall"
               : "+a"(number)
               : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
               : "rcx", "r11", "memory");
  return number;
}

inline wire::Registers interrupted(const ucontext_t& context) {
  const auto value = [&](int name) { return static_cast<uint64_t>(context.uc_mcontext.gregs[name]); };
  return {value(REG_RIP) + 1, value(REG_RSP), value(REG_RBP), 0};
}

// Stores them in the order of their DWARF numbers, and returns how many there are.
inline size_t copy_general_registers(const ucontext_t& context, uint64_t* words) {
  static constexpr uint8_t kOrder[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                       REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                       REG_R12, REG_R13, REG_R14, REG_R15};
  for (const uint8_t name : kOrder) *words++ = static_cast<uint64_t>(context.uc_mcontext.gregs[name]);
  return sizeof kOrder;
}

// The frame pointer leads an unwinder back to the first stack.
[[gnu::noinline]] inline void call_on_stack(void (*function)(void*), void* argument, uint64_t top) {
  asm volatile("mov %%rsp, %%rbx; mov %2, %%rsp; call *%1; mov %%rbx, %%rsp"
               : "+D"(argument), "+S"(function), "+d"(top)
               : "r"(__builtin_frame_address(0))
               : "rax", "rbx", "rcx", "r8", "r9", "r10", "r11", "cc", "memory");
}

using wire::strip_signature;

// These bytes below the stack pointer stay valid. An unwind table may point there, to what an epilogue has just popped.
constexpr uint64_t kRedZone = 128;

// The code that a signal handler returns to: mov rax, 15; syscall.
constexpr uint8_t kSignalReturn[] = {0x48, 0xc7, 0xc0, 0x0f, 0x00, 0x00, 0x00, 0x0f, 0x05};

// The return address that makecontext has given to a new fiber's first function.
inline uint64_t return_address_of(const ucontext_t& context) {
  return *reinterpret_cast<const uint64_t*>(context.uc_mcontext.gregs[REG_RSP]);
}

// The kernel's name for the counter, which it offers as a clock only while all CPUs agree on it.
constexpr const char* kClockSource = "tsc";
inline bool counter_is_steady() {
  unsigned a = 0;
  unsigned b = 0;
  unsigned c = 0;
  unsigned d = 0;
  return __get_cpuid(0x8000'0007, &a, &b, &c, &d) != 0 && (d & 1U << 8) != 0;
}

}  // namespace nexus::probe::cpu
