// The CPU's counter, which probe and collector both read.
#pragma once

#include <elf.h>

#include <cstdint>

namespace nexus::wire {

#if defined(__x86_64__)
constexpr uint32_t kMachine = EM_X86_64;
inline uint64_t read_counter() { return __builtin_ia32_rdtsc(); }
#elif defined(__aarch64__)
constexpr uint32_t kMachine = EM_AARCH64;
inline uint64_t read_counter() {
  uint64_t count = 0;
  asm volatile("mrs %0, cntvct_el0" : "=r"(count));
  return count;
}
#else
#error "Nexus runs on x86-64 and aarch64"
#endif

}  // namespace nexus::wire
