#include "probe/modules/detour.h"

#include <sys/auxv.h>

#include <algorithm>
#include <span>

#include "probe/system/system.h"

#if defined(__x86_64__)
#include "probe/modules/detour_x86_64.h"
#else
#include "probe/modules/detour_aarch64.h"
#endif

namespace nexus::probe {
namespace {

// A thunk leads to the hook, and holds the moved instruction. It stays for good.
constexpr size_t kMostThunks = 512;
constinit uint64_t thunk_starts[kMostThunks];
constinit size_t thunk_count = 0;

std::span<const uint64_t> thunks() { return {thunk_starts, thunk_count}; }

uint64_t page_of(uint64_t address) { return address & -getauxval(AT_PAGESZ); }

// The code stays executable throughout, for the threads that run it.
template <class Store>
int write_code(const Code& code, Store store) {
  const uint64_t start = page_of(code.start());
  const uint64_t size = code.end() - start;
  const long result = sys::call(SYS_mprotect, start, size, PROT_READ | PROT_WRITE | PROT_EXEC);
  if (result != 0) return static_cast<int>(-result);
  store(code);
  __builtin___clear_cache(reinterpret_cast<char*>(code.start()), reinterpret_cast<char*>(code.end()));
  sys::call(SYS_mprotect, start, size, PROT_READ | PROT_EXEC);
  return 0;
}

void copy_code(const Code& code) {
  std::memcpy(reinterpret_cast<void*>(code.start()), code.data(), code.size());
}

// Whether the main thread's stack may grow to that address. A mapping there would stop it early.
bool is_kept_for_stack(uint64_t address) {
  constexpr uint64_t kMargin = 16 << 20;
  return getauxval(AT_RANDOM) - address < std::min(sys::limit_of(RLIMIT_STACK), uint64_t{1} << 36) + kMargin;
}

bool holds_thunk(uint64_t page) {
  return std::ranges::any_of(thunks(), [page](uint64_t thunk) {
    return page_of(thunk) == page || page_of(thunk + Code::kCapacity - 1) == page;
  });
}

// Maps the pages that a thunk at `start` needs, unless other thunks have mapped them already.
bool make_room_for_thunk(uint64_t start) {
  const auto overlaps = [start](uint64_t other) {
    return start - other + Code::kCapacity < 2 * Code::kCapacity;
  };
  if (std::ranges::any_of(thunks(), overlaps) || is_kept_for_stack(start)) return false;
  const uint64_t page_size = getauxval(AT_PAGESZ);
  uint64_t low = page_of(start);
  uint64_t high = page_of(start + Code::kCapacity - 1) + page_size;
  if (holds_thunk(low)) low += page_size;
  if (low < high && holds_thunk(high - page_size)) high -= page_size;
  if (low == high) return true;
  const long mapped = sys::call(SYS_mmap, low, high - low, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == static_cast<long>(low)) return true;
  if (mapped >= 0) sys::call(SYS_munmap, mapped, high - low);
  return false;
}

// Tries addresses for a thunk until `attempt` returns true. Places beside other thunks come first, since they take no new page.
template <class Attempt>
bool try_places(Reach reach, Attempt attempt) {
  for (const uint64_t other : thunks()) {
    const uint64_t start = other + Code::kCapacity + cpu::kCodeAlignment;
    if (start - reach.first < reach.count && attempt(start)) return true;
  }
  // Free addresses are likeliest above the libraries.
  const uint64_t step = std::max<uint64_t>(reach.count / 64, 16);
  for (uint64_t steps = (reach.count + step - 1) / step; steps-- != 0;) {
    if (attempt(reach.first + (steps * step))) return true;
  }
  return false;
}

}  // namespace

int detour(uint64_t function, size_t size, const void* hook, void*& original) {
  // So short a function only returns, or jumps to another.
  if (size != 0 && size < cpu::kShortestDetour) return 0;
  if (thunk_count == kMostThunks) return ENOMEM;
  int error = ENOEXEC;
  cpu::try_detour_sites(function, size, [&](const cpu::DetourSite& site) {
    return try_places(site.reach(), [&](uint64_t start) {
      Code thunk(start);
      site.add_way_to(thunk, reinterpret_cast<uint64_t>(hook));
      const uint64_t moved = thunk.end();
      if (!site.add_original(thunk) || !make_room_for_thunk(start)) return false;
      thunk_starts[thunk_count++] = start;
      error = write_code(thunk, copy_code);
      if (error != 0) return true;
      __atomic_store_n(&original, reinterpret_cast<void*>(moved), __ATOMIC_SEQ_CST);
      for (const Code& jump : site.jumps_to(start)) {
        if (error == 0 && jump.size() != 0) error = write_code(jump, cpu::store_instruction);
      }
      return true;
    });
  });
  return error;
}

int replace_function(uint64_t function, const void* replacement) {
  Code jump(function);
  cpu::add_jump(jump, reinterpret_cast<uint64_t>(replacement));
  return write_code(jump, copy_code);
}

}  // namespace nexus::probe
