#include "probe/core/process.h"

#include <algorithm>
#include <utility>

#include "base/limits.h"
#include "probe/core/messages.h"

namespace nexus::probe {

constinit Program program{};
constinit std::atomic<Process*> current_process{nullptr};

namespace {

std::string_view shortage() {
  const bool is_file_size = sys::limit_of(RLIMIT_FSIZE) < process().memory.file_size() + program.page_size;
  return base::shortage_behind(is_file_size ? EFBIG : ENOMEM, sys::limit_of(RLIMIT_AS) != RLIM_INFINITY,
                               sys::limit_of(RLIMIT_DATA) != RLIM_INFINITY);
}

// Returns the memory at a new offset, or null with a warning.
char* allocate_shared(size_t size, size_t& offset) {
  char* const memory = process().memory.allocate(size, offset);
  if (memory == nullptr && is_first(Warning::Memory))
    say({"out of shared memory; some threads or functions are not recorded: ", shortage()});
  return memory;
}

}  // namespace

// Spills lie side by side in batches, so that no page of theirs holds anything that is always used.
uint64_t* allocate_spill(uint64_t& offset) {
  constexpr size_t kLargestBatch = 64;
  Spills& spills = process().spills;
  if (spills.left == 0) {
    spills.batch = std::clamp<size_t>(2 * spills.batch, 1, kLargestBatch);
    spills.next = allocate_shared(((spills.batch * wire::kSpillSize) + 63) & ~size_t{63}, spills.offset);
    if (spills.next == nullptr) return nullptr;
    spills.left = spills.batch;
  }
  --spills.left;
  offset = std::exchange(spills.offset, spills.offset + wire::kSpillSize);
  return reinterpret_cast<uint64_t*>(std::exchange(spills.next, spills.next + wire::kSpillSize));
}

wire::Block* allocate_block(wire::BlockKind kind, size_t size, uint32_t thread, uint32_t function) {
  size = (size + 7) & ~size_t{7};
  size_t offset = 0;
  auto* block = reinterpret_cast<wire::Block*>(
      allocate_shared((sizeof(wire::Block) + size + sizeof(wire::Guard) + 63) & ~size_t{63}, offset));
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

void ring_doorbell() {
  shared().doorbell.fetch_add(1);
  sys::wake(shared().doorbell);
}

bool sampling_is_on() {
  const Process& self = process();
  if (program.paused.load(std::memory_order_relaxed) || self.exiting.load(std::memory_order_relaxed))
    return false;
  if (!self.has_window) return true;
  const uint64_t now = sys::read_clock(CLOCK_MONOTONIC);
  return now >= self.window_start_ns && now < self.window_end_ns;
}

bool sampling_is_over() {
  Process& self = process();
  if (self.has_window && sys::read_clock(CLOCK_MONOTONIC) >= self.window_end_ns)
    self.window_has_ended.store(true);
  return self.exiting.load(std::memory_order_relaxed) ||
         self.window_has_ended.load(std::memory_order_relaxed);
}

}  // namespace nexus::probe
