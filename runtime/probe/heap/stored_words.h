// Where the constructors that have run before the runtime's may have stored a function's address.
#pragma once

#include <algorithm>
#include <span>

#include "probe/core/program.h"
#include "probe/modules/module.h"
#include "probe/system/system.h"

namespace nexus::probe {

// Reading a large array that nobody has touched would take long.
constexpr uint64_t kMostStoredBytes = 4 << 20;

// A constructor may have made guard pages.
template <class Visit>
void for_each_readable_word(uint64_t start, uint64_t end, Visit visit) {
  for (start = (start + 7) & ~uint64_t{7}; start + 8 <= end;) {
    const uint64_t next = std::min((start | (program.page_size - 1)) + 1, end & ~uint64_t{7});
    if (sys::is_readable(start))
      std::for_each(reinterpret_cast<uint64_t*>(start), reinterpret_cast<uint64_t*>(next), visit);
    start = next;
  }
}

template <class Visit>
void for_each_variable_word(const Module& module, Visit visit) {
  const std::span<uint64_t> constants = module.relocated_constants();
  const auto constants_end = reinterpret_cast<uint64_t>(constants.data() + constants.size());
  for (const Elf64_Phdr& segment : module.segments()) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) == 0) continue;
    const uint64_t start = module.bias() + segment.p_vaddr;
    const uint64_t end = start + std::min(segment.p_memsz, segment.p_filesz + kMostStoredBytes);
    const bool has_constants = reinterpret_cast<uint64_t>(constants.data()) < end;
    for_each_readable_word(has_constants ? std::max(start, constants_end) : start, end, visit);
  }
}

// The heap that libc's allocator starts with. It lies above the program, at a random distance or at none.
template <class Visit>
void for_each_word_of_first_heap(const Module& main, Visit visit) {
  const auto end = static_cast<uint64_t>(sys::call(SYS_brk, 0));
  uint64_t start = end;
  while (end - start < kMostStoredBytes && !main.contains(start - 1) && sys::is_readable(start - 1))
    start = (start - 1) & -program.page_size;
  for_each_readable_word(start, end, visit);
}

}  // namespace nexus::probe
