#include "collector/sources/unresponsive_threads.h"

#include <algorithm>
#include <utility>

#include "collector/process/task_status.h"

namespace nexus::collector {

Remainder UnresponsiveThreads::check(uint32_t tid, const Slot* slot, uint64_t cpu_ns, bool is_first) {
  Thread& thread = threads_[tid];
  thread.was_checked = true;
  const bool leaves_slot = std::exchange(thread.has_slot, slot != nullptr) && slot == nullptr;
  thread.has_left_slot |= leaves_slot;
  if (is_first || leaves_slot) thread.silent_from_ns = cpu_ns;

  const auto cpu_seen = [&] {
    return slot != nullptr ? slot->shared->cpu_seen_ns.load() : thread.cpu_seen_ns;
  };
  if (const uint64_t earlier_ns = std::exchange(thread.cpu_seen_ns, cpu_seen());
      earlier_ns != thread.cpu_seen_ns) {
    thread.silent_from_ns = std::max(thread.silent_from_ns, thread.cpu_seen_ns);
    thread.silent_from_user_ns.reset();
    thread.blocks_everything_from_ns.reset();
    thread.has_lost_signal = thread.blocks_signal = false;
    // A first reading may be that of the thread's start, which needs no signal.
    any_was_heard_ |= earlier_ns != 0;
    return slot->shared->is_losing.load() != 0 ? Remainder::Lost : Remainder::None;
  }
  const uint64_t patience_ns = wire::kPatientTicks * host_.periods.tick_ns;
  if (cpu_ns <= thread.silent_from_ns + patience_ns) return Remainder::None;
  const std::optional<TaskStatus> status = read_status(host_.proc, tid, host_.setup.signal);
  const std::optional<uint64_t> user_ns = read_user_ns(host_.proc, tid);
  if (!status || !user_ns || cpu_seen() != thread.cpu_seen_ns) return Remainder::None;

  // That is the handler's mask, and passes for the program's own only once it has lasted.
  std::optional<uint64_t>& masked_from_ns = thread.blocks_everything_from_ns;
  masked_from_ns = status->blocks_everything ? std::optional(masked_from_ns.value_or(cpu_ns)) : std::nullopt;
  if (masked_from_ns && cpu_ns < *masked_from_ns + patience_ns) return Remainder::None;
  // A long system call is silent too, and is billed when it returns.
  if (!thread.silent_from_user_ns) thread.silent_from_user_ns = user_ns;
  if (!status->blocks_signal && *user_ns < *thread.silent_from_user_ns + patience_ns) return Remainder::None;
  thread.silent_from_ns = cpu_ns;
  if (thread.has_left_slot) return Remainder::NoSignal;
  thread.blocks_signal = status->blocks_signal;
  if (status->blocks_signal) return Remainder::SignalBlocked;
  if (!std::exchange(thread.has_lost_signal, true) && slot != nullptr) handler_is_gone_ = true;
  return Remainder::SignalTaken;
}

void UnresponsiveThreads::forget_the_rest() {
  if (std::exchange(any_was_heard_, false)) handler_is_gone_ = false;
  absl::erase_if(threads_, [](const auto& entry) { return !entry.second.was_checked; });
  for (auto& [tid, thread] : threads_) thread.was_checked = false;
}

bool UnresponsiveThreads::is_deaf(uint32_t tid) const {
  const auto found = threads_.find(tid);
  if (found == threads_.end()) return false;
  return found->second.has_lost_signal ||
         (found->second.blocks_signal && wire::is_real_time(host_.setup.signal));
}

}  // namespace nexus::collector
