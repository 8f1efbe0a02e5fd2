#include "collector/process/open_coroutines.h"

namespace nexus::collector {

std::optional<CoroutineEntry> read_entry(const Host& host, const wire::CoroutineCall& shared) {
  const uint64_t call = shared.call.load(std::memory_order_acquire);
  if (call == 0) return std::nullopt;
  // The times are final once this is set, so it is read first.
  const uint64_t ended_at = shared.ended_at.load(std::memory_order_acquire);
  const CoroutineEntry entry{host.functions.find(shared.function),
                             call,
                             shared.duration.load(),
                             shared.waited.load(),
                             ended_at,
                             shared.tid,
                             shared.thread,
                             shared.number,
                             shared.labels.load()};
  std::atomic_thread_fence(std::memory_order_acquire);
  if (entry.function == nullptr || shared.call.load() != call) return std::nullopt;
  return entry;
}

OpenCoroutines find_open_coroutines(Host& host) {
  OpenCoroutines open;
  for (const auto& table : host.blocks.coroutine_calls) {
    for (const wire::CoroutineCall& shared : table.entries()) {
      const std::optional<CoroutineEntry> entry = read_entry(host, shared);
      if (entry && entry->ended_at == 0 && entry->function->info.timed != 0)
        open.emplace(std::pair(entry->function->index, entry->call), *entry);
    }
    if (!host.memory.check(table.shared)) return {};
  }
  return open;
}

}  // namespace nexus::collector
