#include "probe/signal_safe/process.h"

#include "probe/signal_safe/messages.h"

namespace nexus::probe {

constinit Program program{};
constinit std::atomic<Process*> current_process{nullptr};

wire::Block* allocate_block(wire::BlockKind kind, size_t size, uint32_t thread, uint32_t function) {
  Process& self = process();
  size = (size + 7) & ~size_t{7};
  const size_t whole = (sizeof(wire::Block) + size + sizeof(wire::Guard) + 63) & ~size_t{63};
  size_t offset = self.shared_used.load(std::memory_order_relaxed);
  bool fits = false;
  do {
    fits = whole <= self.shared_size - offset;
  } while (fits && !self.shared_used.compare_exchange_weak(offset, offset + whole));

  // The rest stays inaccessible, so that mlockall does not fill it.
  char* const base = reinterpret_cast<char*>(&shared());
  const size_t first_page = offset & ~(program.page_size - 1);
  if (!fits ||
      sys::call(SYS_mprotect, base + first_page, offset + whole - first_page, PROT_READ | PROT_WRITE) != 0) {
    warn_once(Warning::Memory, "out of shared memory; some threads or functions are not recorded");
    return nullptr;
  }
  auto* block = reinterpret_cast<wire::Block*>(base + offset);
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
  const auto offset =
      static_cast<uint64_t>(reinterpret_cast<char*>(&block) - reinterpret_cast<char*>(&header));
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
