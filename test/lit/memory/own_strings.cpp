// An allocator's own strdup and its relatives are seen, also under jemalloc's prefix. An exception from its operator new
// hides no later block.
// RUN: clang++ -O2 %{includes} -fno-builtin -DALLOCATOR -shared -fPIC %s -o allocator.so
// RUN: %{cxx} -O2 -fno-builtin %s ./allocator.so %{link}
// RUN: NEXUS_OPTIONS=memory=all ./a.out && %{judge} work.pb && ./a.out && %{judge} work.pb
// EXPECT: total("alloc_objects", "^copy < work") == 5 and total("inuse_space", "^copy") == 6 + 3 + 12 + 2
// EXPECT: total("alloc_space", "^after_throw") == 77
#include <nexus/nexus.h>

#include <cstring>
#include <cwchar>
#include <new>

#include "Inputs/keep.h"

extern "C" void* je_malloc(size_t size);
extern "C" void je_free(void* block);

#ifdef ALLOCATOR

// It lies beside libc's allocator as mimalloc does: no function goes through malloc.
static void* take(size_t size) {
  alignas(16) static char pool[1 << 20];
  static size_t used;
  void* const block = pool + used;
  used += (size + 31) & ~size_t{15};
  return block;
}
static char* copy_of(const void* text, size_t size, size_t ending) {
  return static_cast<char*>(memcpy(take(size + ending), text, size));
}

static void* volatile last_freed;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {
void* malloc(size_t size) noexcept { return take(size); }
void* calloc(size_t count, size_t size) noexcept { return take(count * size); }
void* realloc(void* old, size_t size) noexcept {
  return old != nullptr ? memmove(take(size), old, size) : take(size);
}
void free(void* block) noexcept { last_freed = block; }
void* je_malloc(size_t size) { return take(size); }
void je_free(void* block) { free(block); }
char* strdup(const char* text) noexcept { return copy_of(text, strlen(text), 1); }
char* strndup(const char* text, size_t most) noexcept { return copy_of(text, strnlen(text, most), 1); }
wchar_t* wcsdup(const wchar_t* text) noexcept {
  return reinterpret_cast<wchar_t*>(copy_of(text, 4 * wcslen(text), 4));
}
char* realpath(const char* path, char* buffer) noexcept {
  return buffer != nullptr ? strcpy(buffer, path) : strdup(path);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
void* operator new(size_t size) { return size < 1 << 20 ? malloc(size) : throw std::bad_alloc(); }
void operator delete(void* block) noexcept { free(block); }
#else
OWN_FRAME void copy() {
  char buffer[4096];
  keep(strdup("whole")), keep(strndup("part", 2)), keep(wcsdup(L"ab")), keep(realpath("/", nullptr));
  keep(realpath("/", buffer));
  je_free(keep(je_malloc(100)));
}

OWN_FRAME void after_throw() { keep(malloc(77)); }

OWN_FRAME void work() {
  NEXUS_PROFILE_SCOPE("work.pb", "memory=all");
  copy();
  try {
    keep(operator new(1 << 20));
  } catch (const std::bad_alloc&) {
    after_throw();
  }
}

int main() { work(); }
#endif
