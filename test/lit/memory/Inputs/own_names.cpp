// Uses an allocator's own functions, mixed with the usual ones where SHARED says that it allows that. It counts for itself.
#include <nexus/nexus.h>

#include <cstdint>

#include "keep.h"

extern "C" {
void* mallocx(size_t, int);
void* rallocx(void*, size_t, int);
size_t xallocx(void*, size_t, size_t, int);
void dallocx(void*, int);
void sdallocx(void*, size_t, int);

void* tc_malloc(size_t);
void* tc_malloc_skip_new_handler(size_t);
void* tc_calloc(size_t, size_t);
void* tc_realloc(void*, size_t);
void* tc_memalign(size_t, size_t);
int tc_posix_memalign(void**, size_t, size_t);
void* tc_newarray(size_t);
void tc_deletearray(void*);
void tc_free(void*);
void tc_free_sized(void*, size_t);

void* mi_malloc(size_t);
void* mi_zalloc(size_t);
void* mi_mallocn(size_t, size_t);
void* mi_malloc_aligned(size_t, size_t);
void* mi_recalloc(void*, size_t, size_t);
void* mi_reallocf(void*, size_t);
int mi_reallocarr(void*, size_t, size_t);
void* mi_expand(void*, size_t);
void* mi_new_n(size_t, size_t);
char* mi_strdup(const char*);
char* mi_strndup(const char*, size_t);
char* mi_realpath(const char*, char*);
void mi_free(void*);
void mi_free_size(void*, size_t);
void* mi_heap_new();
void* mi_heap_malloc(void*, size_t);
void* mi_heap_recalloc_aligned_at(void*, void*, size_t, size_t, size_t, size_t);
void mi_heap_destroy(void*);
}

namespace {

long allocs;
long bytes;
volatile size_t too_much = SIZE_MAX / 2 + 4096;

template <class Block>
[[gnu::always_inline]] inline Block* counted(Block* block, size_t size) {
  REQUIRE(keep(block) != nullptr);
  ++allocs;
  bytes += static_cast<long>(size);
  return block;
}

}  // namespace

// Each leaves one block of 1,000 bytes in use.
OWN_FRAME void use_names([[maybe_unused]] void* heap) {
#if defined(JEMALLOC)
  sdallocx(counted(rallocx(counted(mallocx(10, 0), 10), 5000, 0), 5000), 5000, 0);
  dallocx(counted(mallocx(20, 0), 20), 0);
  void* const block = counted(mallocx(990, 0), 990);
  REQUIRE(xallocx(block, 1000, 0, 0) >= 1000);
  counted(block, 1000);
  REQUIRE(xallocx(block, 1 << 20, 0, 0) < 1 << 20);
#ifdef SHARED
  free(counted(mallocx(30, 0), 30));
  dallocx(counted(malloc(40), 40), 0);
#endif
#elif defined(TCMALLOC)
  tc_free(counted(tc_realloc(counted(tc_calloc(3, 5), 15), 5000), 5000));
  tc_free_sized(counted(tc_malloc_skip_new_handler(20), 20), 20);
  tc_deletearray(counted(tc_newarray(30), 30));
  void* block = nullptr;
  REQUIRE(tc_posix_memalign(&block, 64, 50) == 0);
  tc_free(counted(block, 50));
  counted(tc_memalign(64, 1000), 1000);
  free(counted(tc_malloc(60), 60));
  tc_free(counted(malloc(70), 70));
#else
  mi_free(counted(mi_recalloc(counted(mi_zalloc(10), 10), 50, 100), 5000));
  mi_free_size(counted(mi_mallocn(3, 7), 21), 21);
  mi_free(counted(mi_malloc_aligned(30, 256), 30));
  mi_free(counted(mi_new_n(4, 10), 40));
  mi_free(counted(mi_strdup("four"), 5));
  mi_free(counted(mi_strndup("cut short", 3), 4));
  char buffer[4096];
  REQUIRE(mi_realpath("/", buffer) == buffer);
  mi_free(counted(mi_realpath("/", nullptr), 2));
  REQUIRE(mi_reallocf(counted(mi_malloc(50), 50), too_much) == nullptr);
  void* block = counted(mi_malloc(60), 60);
  REQUIRE(mi_reallocarr(static_cast<void*>(&block), 99, 10) == 0);
  counted(mi_expand(counted(block, 990), 1000), 1000);
  REQUIRE(mi_expand(block, 1 << 20) == nullptr && mi_recalloc(block, too_much, 4) == nullptr);
  counted(mi_heap_recalloc_aligned_at(heap, counted(mi_heap_malloc(heap, 70), 70), 8, 100, 64, 8), 800);
  counted(mi_heap_malloc(heap, 1 << 20), 1 << 20);
  mi_heap_destroy(heap);
#ifdef SHARED
  free(counted(mi_zalloc(80), 80));
  mi_free(counted(malloc(90), 90));
#endif
#endif
}

extern "C" void work() {
  void* heaps[10] = {};
#if !defined(JEMALLOC) && !defined(TCMALLOC)
  for (void*& heap : heaps) heap = mi_heap_new();
#endif
  {
    NEXUS_PROFILE_SCOPE("work.pb", "memory=all");
    for (void* heap : heaps) use_names(heap);
  }
  tell("allocs", static_cast<double>(allocs));
  tell("bytes", static_cast<double>(bytes));
}

#ifdef SHARED
int main() { work(); }
#endif
