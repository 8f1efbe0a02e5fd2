#include "collector/process/shared_memory.h"

#include "base/system.h"
#include "options/values.h"

namespace nexus::collector {

SharedMemory::SharedMemory(std::span<std::byte> bytes) : bytes_(bytes), setup_(header().setup) {
  setup_.trace_file[wire::kPathSize - 1] = '\0';
  setup_.run_folder[wire::kPathSize - 1] = '\0';
  setup_.listen.name[sizeof setup_.listen.name - 1] = '\0';
  damaged_ = !(setup_.ns_per_count > 1e-3 && setup_.ns_per_count < 1e4) || setup_.max_depth == 0 ||
             setup_.max_depth > options::kMaxDepth || setup_.tick_ns == 0 || setup_.tick_ns > base::kSecond ||
             setup_.signal == 0 || setup_.signal > 64;
  if (damaged_) setup_ = {};
  if (setup_.proc_pid == 0) setup_.proc_pid = setup_.pid;
}

std::span<uint64_t> SharedMemory::words_at(uint64_t offset, size_t count) {
  if (offset % 8 == 0 && offset >= sizeof(wire::Header) && offset <= bytes_.size() &&
      count <= (bytes_.size() - offset) / 8) {
    return {reinterpret_cast<uint64_t*>(bytes_.data() + offset), count};
  }
  note_damage();
  return {};
}

bool SharedMemory::is_intact() {
  if (header().magic != wire::kMagic || header().end_magic != wire::kMagic) note_damage();
  return !damaged_;
}

bool SharedMemory::learn_signal() {
  const uint32_t signal = header().setup.signal;
  if (knows_signal_ || signal == 0 || signal > 64) return knows_signal_;
  setup_.signal = signal;
  return knows_signal_ = true;
}

void SharedMemory::wake_watcher() const {
  header().watcher_bell.fetch_add(1);
  base::futex_wake(header().watcher_bell);
}

void SharedMemory::ring_doorbell() const {
  header().doorbell.fetch_add(1);
  base::futex_wake(header().doorbell);
}

void answer(wire::Request& request, uint32_t ticket) {
  request.done.store(ticket, std::memory_order_release);
  base::futex_wake(request.done);
}

}  // namespace nexus::collector
