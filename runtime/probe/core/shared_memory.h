// The memory that a process shares with its collector. It is a sparse file, and is mapped only as it is needed: the
// program may limit or lock its address space.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "probe/core/per_process.h"
#include "wire/blocks.h"

namespace nexus::probe {

// All zero maps nothing.
class SharedMemory {
 public:
  // Maps the start of a file of `file_size` bytes, and takes its first `used` bytes. Returns their address, or a negative
  // errno. The descriptor is not needed afterwards.
  long map(int file, size_t file_size, size_t used);
  // A child of fork calls this too, for kernels and emulators that ignore the advice to leave the mappings out.
  void unmap();

  // Returns zeroed memory and its offset in the file, or null with a warning. Lock-free.
  char* allocate(size_t size, size_t& offset);
  // The address of the bytes at `offset`, or null unless all of them are mapped. Lock-free.
  [[nodiscard]] char* find(size_t offset, size_t size) const;

  [[nodiscard]] size_t file_size() const { return file_size_; }
  [[nodiscard]] size_t mapped_size() const { return mapped_.load(); }

 private:
  struct Chunk {
    char* start;
    size_t offset;
    size_t size;
    std::atomic<size_t> used;
  };

  Chunk* add_chunk(const Chunk& earlier, size_t needed);

  size_t file_size_;
  std::atomic<size_t> mapped_;  // the offset of the next chunk
  std::atomic<Chunk*> current_;
  std::atomic<size_t> chunk_count_;
  Chunk chunks_[256];  // each is an eighth of all before it, at least
};

extern constinit PerProcess<SharedMemory> shared_memory;

// A new, zeroed block that the collector does not know yet, or null with a warning. Lock-free.
wire::Block* allocate_block(wire::BlockKind kind, size_t size, uint32_t thread, uint32_t function = 0);
void publish_block(wire::Block& block);

}  // namespace nexus::probe
