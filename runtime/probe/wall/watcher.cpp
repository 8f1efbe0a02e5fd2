#include "probe/wall/watcher.h"

#include <algorithm>
#include <span>
#include <utility>

#include "probe/calls/scopes.h"
#include "probe/core/clock.h"
#include "probe/core/lock.h"
#include "probe/core/messages.h"
#include "probe/cpu/timers.h"
#include "probe/demand/demand.h"
#include "probe/demand/listen.h"
#include "probe/launch/detach.h"
#include "probe/wall/holders.h"
#include "probe/wall/look.h"
#include "probe/wall/slotless_threads.h"

namespace nexus::probe {
namespace {

struct Watcher {
  ThreadReader reader;
  uint32_t tid;
  uint64_t rounds;
  uint64_t earlier_cpu_ns;
  uint32_t ticket;  // these two are of the demand that it has met
  uint32_t wall_call;
  WatchedThread with_slots[wire::kMaxThreads];
  SlotlessThreads slotless;
  Holders holders;
};

bool any_call_wants_every_thread() {
  wire::RecordScope scopes[wire::kMaxRecordScopes];
  if (!process().wall_of_all_threads.load(std::memory_order_relaxed)) return false;
  return std::any_of(scopes, scopes + list_scopes(nullptr, 0, scopes), [](const wire::RecordScope& scope) {
    return program.profiled.at(scope.function)->info.wall != 0;
  });
}

void make_round(Watcher& watcher, const Round& round) {
  const Process& self = process();
  const bool is_on = sampling_is_on();
  const bool everyone = window_counts_waits() || (is_on && any_call_wants_every_thread());
  const uint32_t slots = std::min<uint32_t>(self.slot_count.load(), wire::kMaxThreads);
  const Holders::Tools tools{watcher.reader, watcher.slotless, watcher.tid, round};
  const auto look = [&](WatchedThread& watched, Thread* thread) {
    if (!(everyone || is_on) || !ThreadReader::can_wait(watched, thread, round)) {
      const bool is_wanted = everyone || (is_on && thread != nullptr && is_in_wall_scope(*thread));
      watcher.reader.look(watched, thread, is_wanted, round);
    }
    watcher.holders.follow(watched, tools);
  };
  for (uint32_t slot = 0; slot < slots; ++slot) {
    WatchedThread& watched = watcher.with_slots[slot];
    Thread* thread = self.slots[slot].load();
    // A thread takes a slot first, and fills in who it is afterwards.
    const uint32_t tid = thread != nullptr && thread->tid == self.owners[slot].load() ? thread->tid : 0;
    const uint32_t proc_tid = tid != 0 ? thread->proc_tid : 0;
    if (watched.tid != tid || watched.proc_tid != proc_tid) watcher.reader.reassign(watched, tid, proc_tid);
    if (tid != 0) look(watched, thread);
  }
  if (everyone) watcher.slotless.update(watcher.reader, watcher.tid);
  for (WatchedThread& watched : watcher.slotless.all()) {
    if (watched.tid != 0) look(watched, nullptr);
  }
  watcher.holders.end_round(watcher.reader, round);
}

// The watcher of a forked child is there before the child has a collector. Returns false if there is nothing to do.
bool await_sampling(Watcher& watcher) {
  Process& self = process();
  while (self.wall_period_ns.load() == 0 && demand() == nullptr) {
    const uint32_t runs = self.watcher_runs.load();
    if (runs == 0) return false;
    sys::wait(self.watcher_runs, runs, sys::kSecond);
  }
  shared().watcher_tid.store(watcher.tid);
  return true;
}

// Returns early if there is news.
void doze(const Watcher& watcher, uint64_t ns) {
  wire::Demand* wanted = demand();
  const uint32_t bell = wanted != nullptr ? wanted->bell.load() : 0;
  const uint32_t runs = process().watcher_runs.load();
  if (runs == 0) return;
  if (wanted == nullptr) return sys::wait(process().watcher_runs, runs, ns);
  // The collector need not signal any of the program's threads for these.
  serve_timer_requests();
  if (wanted->ticket.load() == watcher.ticket) sys::wait(wanted->bell, bell, ns);
}

// At a window's edge, the next round looks at every thread, however long it has slept.
void take_up(wire::Demand& wanted, Watcher& watcher) {
  watcher.ticket = wanted.ticket.load();
  meet_demand();
  const uint32_t wall_call = wanted.wall_call.load();
  const bool is_first_window = std::exchange(watcher.wall_call, wall_call) != wall_call;
  const size_t slots = std::min<size_t>(process().slot_count.load(), wire::kMaxThreads);
  for (const std::span<WatchedThread> threads :
       {std::span(watcher.with_slots, slots), watcher.slotless.all()}) {
    for (WatchedThread& watched : threads) {
      watched.next_look_at = 0;
      watched.has_sent_stack &= !is_first_window;
    }
  }
}

void make_rounds(Watcher& watcher) {
  uint64_t random = monotonic_ns();
  for (uint64_t last_ns = monotonic_ns(); process().watcher_runs.load() != 0;) {
    uint64_t period = look_period_ns();
    const bool rests =
        !window_counts_waits() && (period == 0 || shared().idle.load() != 0 || sampling_is_over());
    // Uneven steps keep the rounds from falling in step with the program.
    random = (random * 6364136223846793005) + 1442695040888963407;
    doze(watcher, rests ? sys::kSecond : (period * 3 / 4) + ((random >> 33) % ((period / 2) + 1)));
    wire::Demand* wanted = demand();
    const bool has_news = wanted != nullptr && wanted->ticket.load() != watcher.ticket;
    if (has_news) take_up(*wanted, watcher);
    // One more round after the last window ends the sleeps that it has seen.
    period = std::max(period, look_period_ns());
    const uint64_t now = monotonic_ns();
    if (period != 0 && watcher.reader.open())
      make_round(watcher, {count_in_handler(), rests ? std::min(period, now - last_ns) : now - last_ns});
    last_ns = now;
    if (++watcher.rounds % 16 == 0 || has_news)
      shared().watcher_cpu_ns.store(watcher.earlier_cpu_ns + sys::read_clock(CLOCK_THREAD_CPUTIME_ID));
    if (!has_news) continue;
    wanted->acknowledged.store(watcher.ticket);
    ring_doorbell();
  }
}

void* watch(void* state) {
  valgrind::keep_tls_vector_reachable();
  Watcher& watcher = *static_cast<Watcher*>(state);
  Process& self = process();
  is_setting_up = true;
  thread_has_ended = true;
  watcher.tid = sys::thread_id();
  if (wire::Header* header = self.shared.load()) header->watcher_tid.store(watcher.tid);
  sys::call(SYS_prctl, PR_SET_NAME, "nexus-watcher");
  sys::call(SYS_prctl, PR_SET_TIMERSLACK, 1);
  schedule_as_at_start();
  watcher.reader.begin(leave_descriptor_table());
  self.watcher_runs.store(2);
  sys::wake(self.watcher_runs);

  if (!await_sampling(watcher)) return nullptr;
  if (wire::Demand* wanted = demand()) {
    wanted->watcher.store(wire::WatcherState::Runs);
    // A child of fork may have inherited trace points that are awake.
    meet_demand();
  }
  make_rounds(watcher);
  drop_demand();
  for (WatchedThread& each : std::span(watcher.with_slots, self.slot_count.load()))
    watcher.reader.reassign(each, 0, 0);
  for (WatchedThread& each : watcher.slotless.all()) watcher.reader.reassign(each, 0, 0);
  watcher.holders.end_round(watcher.reader, {});
  watcher.earlier_cpu_ns += sys::read_clock(CLOCK_THREAD_CPUTIME_ID);
  shared().watcher_cpu_ns.store(watcher.earlier_cpu_ns);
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
  if (watcher == nullptr) return false;
  self.watcher_runs.store(1);
  // It inherits the caller's mask, which blocks every signal.
  if (pthread_create(&self.watcher, nullptr, watch, watcher) != 0) return false;
  // Until it has left the descriptor table, a close() by the program might not close the file.
  while (self.watcher_runs.load() == 1) sys::wait(self.watcher_runs, 1, sys::kSecond);
  return true;
}

// The process in which the keeper lives, or 0. A child of fork has none.
constinit std::atomic<uint32_t> keepers_pid{0};

// The watcher must not be the last thread, or it would keep the process alive.
void stop_watcher_if_unkept(Process& self) {
  if (self.watched_threads != 0 || keepers_pid.load() == self.pid || self.watcher_runs.exchange(0) == 0)
    return;
  wake_watcher();
  int cancel_state = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  pthread_join(self.watcher, nullptr);
  pthread_setcancelstate(cancel_state, nullptr);
}

void on_keeper_end(void* /*value*/) {
  keepers_pid.store(0);
  Process* self = current_process.load();
  if (self == nullptr) return;
  const SettingUp setting_up;
  const Locked locked(self->watcher_lock);
  stop_watcher_if_unkept(*self);
}

}  // namespace

bool watch_thread(Thread& thread) {
  Process& self = process();
  if (thread.wall.watched) return true;
  if (self.is_taking_over) return false;
  const Locked locked(self.watcher_lock);
  // Starting a thread allocates, and the handler may have interrupted the allocator.
  const bool runs = self.watcher_runs.load() != 0;
  if (!runs && runs_in_signal_handler(thread)) return false;
  if (!runs && !start_watcher(self)) {
    self.watcher_runs.store(0);
    warn_once(Warning::Watcher, "cannot start a thread for clock=wall; blocked time is missing");
    return true;
  }
  ++self.watched_threads;
  thread.wall.watched = true;
  return true;
}

void unwatch_thread(Thread& thread) {
  Process& self = process();
  if (!thread.wall.watched) return;
  thread.wall.watched = false;
  const Locked locked(self.watcher_lock);
  --self.watched_threads;
  stop_watcher_if_unkept(self);
}

void keep_watcher_while_thread_lives() {
  pthread_key_t key{};
  if (pthread_key_create(&key, on_keeper_end) == 0 && pthread_setspecific(key, &keepers_pid) == 0)
    keepers_pid.store(sys::process_id());
}

void wake_watcher() {
  if (process().watcher_state == nullptr) return;
  sys::wake(process().watcher_runs);
  if (wire::Header* header = process().shared.load(); header != nullptr && listens()) {
    header->demand.bell.fetch_add(1);
    sys::wake(header->demand.bell);
  }
}

}  // namespace nexus::probe
