#include "collector/sources/unresponsive_threads.h"

#include <algorithm>

#include "collector/sources/task_status.h"

namespace nexus::collector {

std::vector<wire::RecordScope> UnresponsiveThreads::scopes_of(const Slot* slot) const {
  std::vector<wire::RecordScope> scopes;
  for (const Tally& tally : host_.tallies) {
    const uint64_t start =
        slot != nullptr && tally.slot == slot->number ? tally.shared->open_since.load() : 0;
    if (start != 0) scopes.push_back({tally.function->index, wire::Relation::Inside, 0, start});
  }
  std::ranges::sort(scopes, std::greater{}, &wire::RecordScope::call);
  scopes.insert(scopes.end(), unseen_.open_calls().begin(), unseen_.open_calls().end());
  return host_.header().paused.load() == 0 ? scopes : std::vector<wire::RecordScope>{};
}

UnresponsiveThreads::Finding UnresponsiveThreads::check(uint32_t tid, const Slot* slot, Hearing& hearing) {
  const auto cpu_seen = [&] { return slot != nullptr ? slot->shared->cpu_seen_ns.load() : 0; };
  if (slot == nullptr && std::exchange(hearing.has_had_slot, false)) {
    hearing.has_left_slot = true;
    hearing.reported_ns = read_cpu_ns(host_, tid).value_or(UINT64_MAX / 2);
  }
  if (std::exchange(hearing.cpu_seen_ns, cpu_seen()) != hearing.cpu_seen_ns) {
    hearing.silent_from_user_ns.reset();
    return Finding::Hears;
  }
  const uint64_t interval = std::max(host_.setup().tick_ns, aggregator_.period_ns());
  const uint64_t accounted = std::max(hearing.reported_ns, hearing.cpu_seen_ns);
  const uint64_t cpu_ns = read_cpu_ns(host_, tid).value_or(0);
  if (cpu_ns <= accounted + (wire::kPatientTicks * interval)) return Finding::Nothing;
  const std::optional<TaskStatus> status = read_status(host_, tid);
  const std::optional<uint64_t> user_ns = read_user_ns(host_, tid);
  if (!status || !user_ns || cpu_seen() != hearing.cpu_seen_ns) return Finding::Nothing;

  // A long system call is silent too, and is billed when it returns.
  if (!hearing.silent_from_user_ns) hearing.silent_from_user_ns = user_ns;
  if (!status->blocks_signal && *user_ns < *hearing.silent_from_user_ns + (wire::kPatientTicks * interval))
    return Finding::Nothing;
  if (!host_.is_intact()) return Finding::Nothing;
  hearing.reported_ns = cpu_ns;
  if (slot != nullptr) slot->shared->reported_ns.store(cpu_ns);
  unseen_.write_off(cpu_ns - accounted);
  aggregator_.add({{{}, Stack::Root::Unsampled}, scopes_of(slot), tid, host_.thread_name(tid), false},
                  cpu_ns - accounted, 0);
  if (hearing.has_left_slot) return Finding::Nothing;
  return status->blocks_signal ? Finding::BlocksSignal : Finding::GetsNoSignal;
}

}  // namespace nexus::collector
