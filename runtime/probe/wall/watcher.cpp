#include "probe/wall/watcher.h"

#include <dirent.h>
#include <fcntl.h>

#include <algorithm>
#include <span>
#include <utility>

#include "probe/calls/scopes.h"
#include "probe/core/clock.h"
#include "probe/core/lock.h"
#include "probe/core/messages.h"
#include "probe/launch/detach.h"
#include "probe/wall/look.h"

namespace nexus::probe {
namespace {

constexpr size_t kMaxStrangers = 4096;
constexpr uint64_t kRollCallInterval = 10 * sys::kMillisecond;

struct Watcher {
  Observer observer;
  uint32_t tid;
  uint64_t rounds;
  uint64_t earlier_cpu_ns;
  uint64_t roll_call_at_ns;
  size_t stranger_count;
  // With threads=all, the threads that have no slot. Their watches follow those of the slots.
  Watch strangers[kMaxStrangers];
  Watch known[wire::kMaxThreads];
};

bool has_slot(uint32_t tid) {
  const Process& self = process();
  const uint32_t slots = std::min<uint32_t>(self.slot_count.load(), wire::kMaxThreads);
  return std::any_of(self.owners, self.owners + slots,
                     [&](const auto& owner) { return owner.load() == tid; });
}

void note_stranger(Watcher& watcher, uint32_t tid) {
  Watch* free = nullptr;
  for (Watch& watch : std::span(watcher.strangers, watcher.stranger_count)) {
    if (watch.tid == tid) return;
    if (watch.tid == 0) free = &watch;
  }
  if (free == nullptr && watcher.stranger_count < kMaxStrangers)
    free = &watcher.strangers[watcher.stranger_count++];
  if (free != nullptr) watcher.observer.restart(*free, tid);
}

void call_the_roll(Watcher& watcher) {
  for (Watch& watch : std::span(watcher.strangers, watcher.stranger_count)) {
    if (watch.tid != 0 && (has_slot(watch.tid) || sys::call(SYS_tgkill, process().pid, watch.tid, 0) != 0)) {
      watcher.observer.restart(watch, 0);
    }
  }
  const long folder = sys::call(SYS_openat, AT_FDCWD, "/proc/self/task", O_RDONLY | O_DIRECTORY);
  alignas(dirent64) char entries[4096];
  for (long size = 0; (size = sys::call(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
    for (long offset = 0; offset < size;) {
      const auto& entry = *reinterpret_cast<const dirent64*>(entries + offset);
      offset += entry.d_reclen;
      uint32_t tid = 0;
      for (const char* digit = entry.d_name; *digit >= '0'; ++digit)
        tid = (tid * 10) + static_cast<uint32_t>(*digit - '0');
      if (tid != 0 && tid != watcher.tid && !has_slot(tid)) note_stranger(watcher, tid);
    }
  }
  sys::call(SYS_close, folder);
}

bool any_call_wants_every_thread() {
  wire::RecordScope scopes[wire::kMaxRecordScopes];
  if (!process().wall_of_all_threads.load(std::memory_order_relaxed)) return false;
  return std::any_of(scopes, scopes + list_scopes(nullptr, scopes), [](const wire::RecordScope& scope) {
    return program.profiled.at(scope.function)->info.wall != 0;
  });
}

void make_round(Watcher& watcher, const Round& round) {
  const Process& self = process();
  const bool is_on = sampling_is_on();
  const bool everyone = is_on && any_call_wants_every_thread();
  const uint32_t slots = std::min<uint32_t>(self.slot_count.load(), wire::kMaxThreads);
  for (uint32_t slot = 0; slot < slots; ++slot) {
    Watch& watch = watcher.known[slot];
    const uint32_t tid = self.owners[slot].load();
    if (watch.tid != tid) watcher.observer.restart(watch, tid);
    Thread* thread = self.slots[slot].load();
    if (tid == 0 || thread == nullptr) continue;
    if (everyone || (is_on && is_in_wall_scope(*thread))) {
      watcher.observer.look(watch, slot, thread, round);
    } else {
      watcher.observer.look_away(watch, round);
    }
  }
  if (everyone && round.now_ns >= watcher.roll_call_at_ns) {
    call_the_roll(watcher);
    watcher.roll_call_at_ns =
        round.now_ns + std::max(kRollCallInterval, 50 * (monotonic_ns() - round.now_ns));
  }
  for (uint32_t i = 0; i < watcher.stranger_count; ++i) {
    if (everyone && watcher.strangers[i].tid != 0) {
      watcher.observer.look(watcher.strangers[i], wire::kMaxThreads + i, nullptr, round);
    } else {
      watcher.observer.look_away(watcher.strangers[i], round);
    }
  }
}

void* watch(void* state) {
  Watcher& watcher = *static_cast<Watcher*>(state);
  Process& self = process();
  is_setting_up = true;
  thread_has_ended = true;
  watcher.tid = sys::thread_id();
  shared().watcher_tid.store(watcher.tid);
  sys::call(SYS_prctl, PR_SET_NAME, "nexus-watcher");
  sys::call(SYS_prctl, PR_SET_TIMERSLACK, 1);
  schedule_as_at_start();
  watcher.observer.begin(leave_descriptor_table());
  self.watcher_runs.store(2);
  sys::wake(self.watcher_runs);

  uint64_t random = monotonic_ns();
  for (uint64_t last_ns = monotonic_ns();;) {
    const uint32_t runs = self.watcher_runs.load();
    if (runs == 0) break;
    const bool rests = shared().idle.load() != 0 || sampling_is_over();
    const uint64_t period = self.wall_period_ns.load(std::memory_order_relaxed);
    // Uneven steps keep the rounds from falling in step with the program.
    random = (random * 6364136223846793005) + 1442695040888963407;
    sys::wait(self.watcher_runs, runs,
              rests ? sys::kSecond : (period * 3 / 4) + ((random >> 33) % (period / 2)));
    const uint64_t now = monotonic_ns();
    make_round(watcher, {now, rests ? std::min(period, now - last_ns) : now - last_ns, period});
    last_ns = now;
    if (++watcher.rounds % 16 == 0) {
      shared().watcher_cpu_ns.store(watcher.earlier_cpu_ns + sys::read_clock(CLOCK_THREAD_CPUTIME_ID));
    }
  }
  for (Watch& each : std::span(watcher.known, self.slot_count.load())) watcher.observer.restart(each, 0);
  for (Watch& each : std::span(watcher.strangers, watcher.stranger_count)) watcher.observer.restart(each, 0);
  watcher.earlier_cpu_ns += sys::read_clock(CLOCK_THREAD_CPUTIME_ID);
  return nullptr;
}

// The signal's return lies on the chain of frame pointers, as far as that holds.
bool runs_in_signal_handler(Thread& thread) {
  auto record = reinterpret_cast<uint64_t>(__builtin_frame_address(0));
  StackReader stack(thread.stack, record);
  for (uint64_t below = 0; record > below && stack.reach_record(record);) {
    const uint64_t code = cpu::strip_signature(StackReader::word(record + 8));
    if (sys::is_readable(code) && sys::is_readable(code + sizeof cpu::kSignalReturn - 1) &&
        std::ranges::equal(cpu::kSignalReturn, std::span(reinterpret_cast<const volatile uint8_t*>(code),
                                                         sizeof cpu::kSignalReturn))) {
      return true;
    }
    stack.advance(record);
    below = std::exchange(record, StackReader::word(record));
  }
  return false;
}

bool start_watcher(Process& self) {
  if (self.watcher_state == nullptr) self.watcher_state = sys::map(sizeof(Watcher));
  auto* watcher = static_cast<Watcher*>(self.watcher_state);
  if (watcher == nullptr || !watcher->observer.open()) return false;
  self.watcher_runs.store(1);
  // It inherits the caller's mask, which blocks every signal.
  if (pthread_create(&self.watcher, nullptr, watch, watcher) != 0) return false;
  // Until it has left the descriptor table, a close() by the program might not close the file.
  while (self.watcher_runs.load() == 1) sys::wait(self.watcher_runs, 1, sys::kSecond);
  return true;
}

}  // namespace

bool watch_thread(Thread& thread) {
  Process& self = process();
  if (thread.watched) return true;
  if (self.in_handler) return false;
  const Locked locked(self.watcher_lock);
  // Starting a thread allocates, and the handler may have interrupted the allocator.
  if (self.watched_threads == 0 && runs_in_signal_handler(thread)) return false;
  if (self.watched_threads == 0 && !start_watcher(self)) {
    warn_once(Warning::Watcher, "cannot start a thread for clock=wall; blocked time is missing");
    return true;
  }
  ++self.watched_threads;
  thread.watched = true;
  return true;
}

// The watcher must not be the last thread, or it would keep the process alive.
void unwatch_thread(Thread& thread) {
  Process& self = process();
  if (!thread.watched) return;
  thread.watched = false;
  const Locked locked(self.watcher_lock);
  if (--self.watched_threads != 0) return;
  self.watcher_runs.store(0);
  sys::wake(self.watcher_runs);
  int cancel_state = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  pthread_join(self.watcher, nullptr);
  pthread_setcancelstate(cancel_state, nullptr);
}

void wake_watcher() {
  if (process().watcher_runs.load() != 0) sys::wake(process().watcher_runs);
}

}  // namespace nexus::probe
