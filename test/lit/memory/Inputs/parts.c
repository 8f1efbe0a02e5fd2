#include <stdint.h>
#include <stdlib.h>
#include <string.h>

void* __libc_memalign(size_t alignment, size_t size);
void __libc_free(void* block);

#if defined(TAGGED)
// It lacks posix_memalign unless libstdc++ needs it, and stops at a block that is not its own. Its functions call each other.
struct header {
  void* start;
  size_t size;
  uintptr_t tag;
};

static struct header* header_of(void* block) {
  struct header* header = (struct header*)block - 1;
  if (header->tag != ~(uintptr_t)block) abort();
  return header;
}

void* aligned_alloc(size_t alignment, size_t size) {
  const size_t offset = alignment < 32 ? 32 : alignment;
  char* start = __libc_memalign(offset, offset + size);
  ((struct header*)(start + offset))[-1] = (struct header){start, size, ~(uintptr_t)(start + offset)};
  return start + offset;
}

#ifdef NEW_CALLS_posix_memalign
int posix_memalign(void** block, size_t alignment, size_t size) {
  *block = aligned_alloc(alignment, size);
  return 0;
}
#endif

void* malloc(size_t size) { return aligned_alloc(16, size); }
void* calloc(size_t count, size_t size) { return memset(malloc(count * size), 0, count * size); }

void free(void* block) {
  if (block != NULL) __libc_free(header_of(block)->start);
}

void* realloc(void* old, size_t size) {
  void* block = malloc(size);
  if (old != NULL) memcpy(block, old, header_of(old)->size < size ? header_of(old)->size : size);
  free(old);
  return block;
}
#elif defined(ALIGNED)
void* aligned_alloc(size_t alignment, size_t size) {
  void* block = NULL;
  return posix_memalign(&block, alignment, size) == 0 ? block : NULL;
}

void* calloc(size_t count, size_t size) { return memset(realloc(NULL, count * size), 0, count * size); }
#else
// It is no allocator, so what it allocates for itself counts.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
char* strdup(const char* text) { return strcpy(malloc(strlen(text) + 1), text); }
void* reallocarray(void* old, size_t count, size_t size) { return realloc(old, count * size); }
#endif
