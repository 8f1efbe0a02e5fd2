// Asks for memory in every way, on 8 threads, and counts for itself.
#include <malloc.h>
#include <nexus/nexus.h>

#include <atomic>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <new>
#include <thread>
#include <vector>

#include "keep.h"

std::atomic<long> allocs;
std::atomic<long> bytes;

template <class Block>
[[gnu::always_inline]] inline Block* counted(Block* block, size_t size) {
  REQUIRE(keep(block) != nullptr);
  ++allocs;
  bytes += static_cast<long>(size);
  return block;
}

OWN_FRAME void c_forms() {
  free(counted(malloc(11), 11));
  free(counted(malloc(0), 0));  // NOLINT(clang-analyzer-optin.portability.UnixAPI)
  free(counted(calloc(3, 7), 21));
  void* block = counted(realloc(keep<void>(nullptr), 30), 30);
  block = counted(realloc(block, 3000), 3000);
  free(counted(reallocarray(block, 5, 9), 45));
  free(counted(aligned_alloc(64, 128), 128));
  free(counted(memalign(32, 50), 50));
  free(counted(valloc(70), 70));
  REQUIRE(posix_memalign(&block, 128, 90) == 0);
  free(counted(block, 90));
}

// NOLINTBEGIN(clang-analyzer-unix.MismatchedDeallocator)
OWN_FRAME void cxx_forms() {
  constexpr std::align_val_t kAligned{64};
  operator delete(counted(operator new(0), 0));
  operator delete(counted(operator new(13), 13), 13);
  operator delete(counted(operator new(14, std::nothrow), 14), std::nothrow);
  operator delete(counted(operator new(15, kAligned), 15), kAligned);
  operator delete(counted(operator new(16, kAligned), 16), 16, kAligned);
  operator delete(counted(operator new(17, kAligned, std::nothrow), 17), kAligned, std::nothrow);
  operator delete[](counted(operator new[](22), 22));
  operator delete[](counted(operator new[](23), 23), 23);
  operator delete[](counted(operator new[](24, std::nothrow), 24), std::nothrow);
  operator delete[](counted(operator new[](25, kAligned), 25), kAligned);
  operator delete[](counted(operator new[](26, kAligned), 26), 26, kAligned);
  operator delete[](counted(operator new[](27, kAligned, std::nothrow), 27), kAligned, std::nothrow);
}
// NOLINTEND(clang-analyzer-unix.MismatchedDeallocator)

OWN_FRAME void in_libc() { free(counted(strdup(keep("seven..")), 8)); }

// A request that fails counts for nothing, and leaves the old block in use.
OWN_FRAME void* stays() {
  static volatile size_t too_much = SIZE_MAX / 2 - 4096;
  void* const block = counted(malloc(1000), 1000);
  errno = 0;
  REQUIRE(keep(malloc(too_much)) == nullptr && errno == ENOMEM);
  REQUIRE(keep(realloc(block, too_much)) == nullptr);  // NOLINT(clang-analyzer-unix.Malloc)
  REQUIRE(keep(calloc(too_much, 4)) == nullptr);
  return block;
}

#ifdef LATE
// The hooks go in at the first call of a scope macro, unless NEXUS_OPTIONS asks for them.
OWN_FRAME void* work() {
  NEXUS_PROFILE_SCOPE("work.pb", "memory=all", "threads=caller");
#else
[[nexus::profile("threads=caller")]] void* work() {
#endif
  for (int i = 0; i < 100; ++i) {
    c_forms();
    cxx_forms();
    in_libc();
  }
  return stays();
}

int main() {
  {
    std::vector<std::jthread> threads(8);
    for (std::jthread& thread : threads) thread = std::jthread([] { keep(work()); });
  }
  tell("allocs", static_cast<double>(allocs));
  tell("bytes", static_cast<double>(bytes));
}
