#include "probe/core/shared_memory.h"

#include <algorithm>
#include <span>

#include "probe/core/messages.h"
#include "probe/core/process.h"

namespace nexus::probe {

NEXUS_PER_PROCESS PerProcess<SharedMemory> shared_memory;

namespace {

// Enough for the first sampled thread.
constexpr size_t kFirstRoom = size_t{640} << 10;
// The size of the one mapping, on systems where no chunk can be added later.
constexpr size_t kOnlyChunk = size_t{256} << 20;

size_t whole_pages(size_t size) { return (size + program.page_size - 1) & ~(program.page_size - 1); }

// With a size of 0, mremap maps the same file again from that place on, and needs no descriptor.
long map_again(char* start, size_t size) { return sys::call(SYS_mremap, start, 0, size, MREMAP_MAYMOVE); }

// Valgrind and qemu do not know that use of mremap.
bool can_map_again(long start) {
  const long copy =
      valgrind::is_running() ? -EINVAL : map_again(reinterpret_cast<char*>(start), program.page_size);
  return copy >= 0 && sys::call(SYS_munmap, copy, program.page_size) == 0;
}

}  // namespace

long SharedMemory::map(int file, size_t file_size, size_t used) {
  file_size_ = file_size;
  size_t size = std::min(whole_pages(used + kFirstRoom), file_size);
  long start = sys::map_unlocked(size, MAP_SHARED, file);
  if (start >= 0 && !can_map_again(start)) {
    sys::call(SYS_munmap, start, size);
    file_size_ = size = std::min(kOnlyChunk, file_size);
    start = sys::map_unlocked(size, MAP_SHARED, file);
  }
  if (start < 0) return start;
  // Where a fork does not wipe the parent's state, a hook in the child may read this memory before the fork handler runs.
  if (program.forks_wipe) sys::call(SYS_madvise, start, size, MADV_DONTFORK);
  sys::call(SYS_madvise, start, size, MADV_DONTDUMP);
  Chunk& first = chunks_[chunk_count_.fetch_add(1)];
  first.start = reinterpret_cast<char*>(start);
  first.size = size;
  first.used.store(used);
  mapped_.store(size);
  current_.store(&first);
  return start;
}

void SharedMemory::unmap() {
  for (size_t index = std::min(chunk_count_.exchange(0), std::size(chunks_)); index-- != 0;) {
    if (chunks_[index].start != nullptr) sys::call(SYS_munmap, chunks_[index].start, chunks_[index].size);
  }
}

// The new chunk's first `needed` bytes are the caller's.
SharedMemory::Chunk* SharedMemory::add_chunk(const Chunk& earlier, size_t needed) {
  size_t offset = mapped_.load();
  size_t size = 0;
  do {
    size = std::min(whole_pages(needed + (offset / 8)), file_size_ - offset);
    if (size < needed) return nullptr;
  } while (!mapped_.compare_exchange_weak(offset, offset + size));
  const size_t index = chunk_count_.fetch_add(1);
  if (index >= std::size(chunks_)) return nullptr;

  // The new mapping would be locked if this page were.
  char* const last_page = earlier.start + earlier.size - program.page_size;
  sys::call(SYS_munlock, earlier.start, earlier.size);
  const size_t gap = offset - (earlier.offset + earlier.size - program.page_size);
  const long start = map_again(last_page, gap + size);
  if (start < 0) {
    // A later try then needs no larger mapping.
    size_t end = offset + size;
    if (mapped_.compare_exchange_strong(end, offset)) {
      size_t count = index + 1;
      chunk_count_.compare_exchange_strong(count, index);
    }
    return nullptr;
  }
  sys::call(SYS_munmap, start, gap);
  Chunk& chunk = chunks_[index];
  chunk.start = reinterpret_cast<char*>(start) + gap;
  chunk.offset = offset;
  chunk.size = size;
  chunk.used.store(needed);
  current_.store(&chunk);
  return &chunk;
}

char* SharedMemory::allocate(size_t size, size_t& offset) {
  Chunk* chunk = current_.load();
  size_t used = chunk->used.load();
  while (used + size <= chunk->size && !chunk->used.compare_exchange_weak(used, used + size)) {
  }
  if (used + size > chunk->size) {
    chunk = add_chunk(*chunk, size);
    used = 0;
  }
  if (chunk == nullptr) {
    const bool is_file_size = sys::limit_of(RLIMIT_FSIZE) < file_size_ + program.page_size;
    warn_once(Warning::Memory, "out of shared memory; some threads or functions are not recorded: ",
              sys::shortage_behind(is_file_size ? EFBIG : ENOMEM));
    return nullptr;
  }
  offset = chunk->offset + used;
  return chunk->start + used;
}

char* SharedMemory::find(size_t offset, size_t size) const {
  for (const Chunk& chunk : std::span(chunks_).first(std::min(chunk_count_.load(), std::size(chunks_)))) {
    if (offset >= chunk.offset && offset < file_size_ &&
        offset + size <= chunk.offset + chunk.used.load(std::memory_order_acquire))
      return chunk.start + (offset - chunk.offset);
  }
  return nullptr;
}

wire::Block* allocate_block(wire::BlockKind kind, size_t size, uint32_t thread, uint32_t function) {
  size = (size + 7) & ~size_t{7};
  size_t offset = 0;
  auto* block = reinterpret_cast<wire::Block*>(
      shared_memory->allocate((sizeof(wire::Block) + size + sizeof(wire::Guard) + 63) & ~size_t{63}, offset));
  if (block == nullptr) return nullptr;
  block->previous = offset;  // its own, until it is published
  block->size = size;
  block->kind = kind;
  block->thread = thread;
  block->function = function;
  block->front.fill();
  block->back(size).fill();
  return block;
}

void publish_block(wire::Block& block) {
  wire::Header& header = shared();
  const uint64_t offset = block.previous;
  uint64_t previous = header.newest_block.load(std::memory_order_relaxed);
  do {
    block.previous = previous;
  } while (!header.newest_block.compare_exchange_weak(previous, offset));
}

}  // namespace nexus::probe
