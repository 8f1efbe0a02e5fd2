#include "collector/watcher/watcher.h"

#include <algorithm>

#include "collector/accounting/arithmetic.h"
#include "collector/watcher/prompt_thread.h"
#include "options/values.h"

namespace nexus::collector {
namespace {

using wire::ThreadState;

constexpr uint64_t kLongSleep = 32 * base::kMillisecond;
constexpr uint64_t kLongWaitForTarget = 5 * base::kMillisecond;
constexpr uint64_t kStillRoundPerThread = 100'000;
constexpr uint64_t kLongestStillRound = 100 * base::kMillisecond;

}  // namespace

Watcher::Watcher(const Host& host, const ProcessMemory& memory, Looks& looks, Hasten hasten)
    : host_(host.memory.bytes()),
      looks_(looks),
      calls_(host_, memory),
      threads_(host_),
      holders_(host_, memory, threads_, calls_, looks),
      targets_(host_.proc, memory),
      old_calls_(host_),
      hasten_(std::move(hasten)),
      random_(base::now_ns()),
      thread_([this] { run(); }) {}

Watcher::~Watcher() {
  is_ending_ = true;
  host_.memory.wake_watcher();
  thread_.join();
  // A wait may have ended just before the program does.
  if (host_.memory.is_intact()) holders_.end_round({host_.clock.now(), 0});
}

// 0 while no profile counts waits or has old calls.
uint64_t Watcher::period_ns() const {
  const wire::Header& header = host_.memory.header();
  const bool files_rest = header.idle.load() != 0 || base::now_ns() >= header.window_end_ns.load();
  uint64_t period = wire::shorter_period(files_rest ? 0 : host_.functions.wall_period_ns(),
                                         host_.memory.listens() ? header.demand.look_period_ns.load() : 0);
  if (period != 0 && !old_calls_.count_waits()) period = std::max(period, header.periods.look_ns.load());
  const bool may_hasten = has_hastened_ || header.has_perf.load() != 0;
  if (!files_rest && may_hasten && host_.functions.rates().has_old_calls()) {
    const uint64_t usual_ns = std::max(header.periods.sample_ns.load(), kShortestAutoPeriod);
    period = wire::shorter_period(period, has_hastened_ ? kShortestAutoPeriod : usual_ns);
  }
  // Reading the process's clock also costs something for each thread.
  if (period != 0 && stillness_.is_settled())
    period = std::max(period, std::min(threads_.all().size() * kStillRoundPerThread, kLongestStillRound));
  return period != 0 ? std::clamp(period, base::kSecond / options::kMaxRate, base::kSecond) : 0;
}

void Watcher::run() {
  run_promptly("nexus-watcher");
  wire::Header& header = host_.memory.header();
  uint32_t ticket = header.demand.acknowledged.load();
  uint64_t last_period = base::kMillisecond;
  for (uint64_t last_ns = base::now_ns();;) {
    const uint32_t bell = header.watcher_bell.load();
    host_.blocks.read_new();
    if (is_ending_ || !host_.memory.is_intact()) return;
    const uint64_t period = period_ns();
    // Uneven steps keep the rounds from falling in step with the program.
    const uint64_t pause_ns =
        period != 0 ? (period * 3 / 4) + (random_() % ((period / 2) + 1)) : base::kSecond;
    if (header.demand.ticket.load() == ticket) base::futex_wait(header.watcher_bell, bell, pause_ns);
    if (is_ending_) return;

    if (const uint32_t latest = header.demand.ticket.load(); std::exchange(ticket, latest) != latest)
      look_at_all_again();
    host_.blocks.read_new();
    if (period != 0) last_period = period;
    const uint64_t now_ns = base::now_ns();
    const uint64_t length_ns = now_ns - std::exchange(last_ns, now_ns);
    make_round({host_.clock.now(), period != 0 ? length_ns : std::min(length_ns, last_period)});
    if (header.demand.acknowledged.exchange(ticket) != ticket) host_.memory.ring_doorbell();
  }
}

// As a request begins or ends, the next round looks at every thread, however long it has slept.
void Watcher::look_at_all_again() {
  const uint32_t wall_call = host_.memory.header().demand.wall_call.load();
  const bool is_new_request = std::exchange(wall_call_, wall_call) != wall_call;
  stillness_.end(host_.clock.now());
  for (WatchedThread* thread : threads_.all()) {
    thread->sleep.next_look_at = 0;
    thread->sleep.has_sent_stack &= !is_new_request;
  }
}

bool Watcher::is_still(const Round& round) {
  const uint64_t cpu_ns = threads_.all().size() >= kManyThreads ? read_process_cpu_ns(host_.setup.pid) : 0;
  if (cpu_ns == 0) stillness_.end(round.start);
  if (!stillness_.holds(cpu_ns + calls_.hash_of_round(), round.start)) return false;
  RawSample record{};
  record.header.kind = wire::RecordKind::Stillness;
  // The clock shows a thread that has woken only at its next tick.
  record.header.time = above(round.start, host_.clock.to_counts(host_.setup.tick_ns));
  looks_.send(std::move(record));
  return true;
}

void Watcher::make_round(const Round& round) {
  calls_.begin_round();
  if (is_still(round) && !has_hastened_) return;
  look_at_threads(round);
  std::vector<uint32_t> tids = old_calls_.find_threads(round.start);
  if (!tids.empty()) holders_.add_running(tids);
  if (calls_.follows_waits()) wakers_.add_running(tids);
  if (std::exchange(has_hastened_, !tids.empty()) || has_hastened_) hasten_(host_, tids);
}

void Watcher::look_at_threads(const Round& round) {
  threads_.begin_round(round, calls_.wants_every_thread());
  wakers_.note_ended_waits();
  uint64_t oldest_look = calls_.wants_every_thread() ? threads_.listed_in() : round.start;
  for (WatchedThread* thread : threads_.all()) {
    const CallReader::Summary calls = calls_.summarise(thread->slot);
    const bool can_wait = thread->state == ThreadState::Asleep && round.start < thread->sleep.next_look_at &&
                          calls.hash == thread->calls_hash;
    // A thread that has left its calls gets one more look, if that ends a wait.
    if (calls.is_wanted ? !can_wait : thread->state != ThreadState::Running) look(*thread, calls, round);
    holders_.follow(*thread, round);
    if (calls.is_recorded) wakers_.follow(*thread);
    // A kernel that counts no arrivals, as gVisor, has clocks that are too coarse to show every run.
    const bool sleeps = thread->state == ThreadState::Asleep && thread->sleep.has_sent_stack &&
                        thread->sleep.target_due_at == UINT64_MAX && thread->sleep.progress.arrivals != 0;
    if (calls.is_wanted) oldest_look = std::min(oldest_look, sleeps ? thread->looked_at : 0);
  }
  holders_.end_round(round);
  wakers_.end_round(round);
  // A thread that has woken and waits for a CPU shows in no clock, which matters only beside a short sleep.
  if (!holders_.follows_any()) stillness_.note_all_asleep(oldest_look, host_.clock.to_counts(kLongSleep));
}

void Watcher::look(WatchedThread& thread, const CallReader::Summary& calls, const Round& round) {
  Sleep& sleep = thread.sleep;
  const ThreadState before = std::exchange(thread.state, ThreadState::Running);
  const bool has_same_calls = std::exchange(thread.calls_hash, calls.hash) == calls.hash;
  const bool was_asleep = before == ThreadState::Asleep && sleep.has_sent_stack;
  // Beside a long sleep, the wait for a CPU at its end is small.
  const bool is_long_sleep =
      was_asleep && host_.clock.to_ns(above(round.start, thread.looked_at)) > 4 * round.length_ns;
  if (!thread.task.update(is_long_sleep)) return;
  const TaskState& seen = thread.task.latest();
  thread.looked_at = seen.time;
  const Progress earlier = std::exchange(sleep.progress, seen.progress);
  const bool has_run_on = before == ThreadState::Running && earlier.arrivals == seen.progress.arrivals;
  // Accounting gives a new thread half the time of its first look. It has run for a part of that.
  const uint64_t unlisted_ns = above(std::exchange(thread.unlisted_ns, 0), 2 * seen.progress.cpu_ns);
  if (seen.state == ThreadState::Running && has_run_on) return;

  RawSample look = Looks::make(wire::RecordKind::Look, thread.task);
  wire::RecordHeader& header = look.header;
  // The watcher may have lost its core in mid-round, and a call that began meanwhile must not seem to have been hidden.
  header.intervals.look_ns =
      std::max(round.length_ns, unlisted_ns + host_.clock.to_ns(above(seen.time, round.start)));
  const bool has_run = earlier != seen.progress;
  const bool falls_asleep = calls.is_wanted && seen.state == ThreadState::Asleep &&
                            (has_run || !was_asleep || seen.time >= sleep.target_due_at);
  if (calls.is_wanted) {
    if (thread.slot != nullptr) thread.slot->shared->last_sampled.store(host_.clock.now());
    if (has_run || falls_asleep || !has_same_calls) thread.calls = calls_.read_own_calls(thread.slot);
    look.scopes = calls_.list(thread.slot, thread.calls, seen.time, look.labels);
    thread.state = seen.state;
  }
  const bool follows_locks =
      host_.functions.follows_locks() || host_.memory.header().demand.look_period_ns.load() != 0;
  thread.awaited = follows_locks ? lock_wait_of(seen.futex, seen.registers.sp) : wire::LockWait{};
  if (falls_asleep) {
    looks_.add_stack(look, thread.task, thread.slot, thread.calls);
    header.awaited = thread.awaited;
    const Target target = calls_.follows_waits() ? targets_.read(thread.task, !has_run) : Target();
    look.target = target.name;
    sleep.target_due_at =
        target.is_partial ? seen.time + host_.clock.to_counts(kLongWaitForTarget) : UINT64_MAX;
    thread.has_mark = look.wait_start != 0;
  }
  const bool was_sent = looks_.send(std::move(look));
  if (falls_asleep) sleep.has_sent_stack = was_sent;
  if (falls_asleep || !has_same_calls) sleep.since = seen.time;
  sleep.plan_next_look(host_, seen.time);
}

}  // namespace nexus::collector
