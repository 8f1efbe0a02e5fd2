// Pointer authentication keeps a signature in the bits of a return address that the kernel's address space leaves free.
// How many those are is the same for every process of a machine, so probe and collector both ask the CPU.
#pragma once

#include <cstdint>

namespace nexus::wire {

#if defined(__aarch64__)
// xpaclri, in the encoding that does nothing on older CPUs.
inline uint64_t strip_signature(uint64_t return_address) {
  register uint64_t link asm("x30") = return_address;
  asm("hint 7" : "+r"(link));
  return link & 0x00ff'ffff'ffff'ffff;
}
#else
inline uint64_t strip_signature(uint64_t return_address) { return return_address; }
#endif

// The bits that are left without a signature. Bit 55 is clear in the addresses of user code.
inline uint64_t address_mask() { return strip_signature(~(uint64_t{1} << 55)); }

}  // namespace nexus::wire
