#include "collector/sources/sampler_controller.h"

#include <absl/strings/str_cat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "collector/process/task_status.h"
#include "collector/system/budget.h"
#include "collector/system/log.h"

namespace nexus::collector {
namespace {

// How often the program's threads are listed.
constexpr uint64_t kListing = 10 * base::kMillisecond;
// Waking up is most of the collector's cost, so it does so less often once no threads are being made.
constexpr uint64_t kListingInCalm = 25 * base::kMillisecond;
constexpr uint64_t kListingAtLowRate = 50 * base::kMillisecond;
// A turn also costs something for each thread.
constexpr uint64_t kTurnPerThread = 100'000;
constexpr uint64_t kListingInChurn = 4 * base::kMillisecond;
// A thread counts as brief until it is this old.
constexpr uint64_t kBrief = 8 * base::kMillisecond;
constexpr uint64_t kSlowCheck = 100 * base::kMillisecond;
constexpr uint64_t kIdleAfter = base::kSecond;
// Time alone is no sign of rest: a first call may have waited all of it for a collector that was held up.
constexpr uint64_t kQuietChecks = 3;
// A thread has run for this many periods before it gets an event at less than the highest rate of hz=auto.
constexpr uint64_t kYoungPeriods = 4;
constexpr uint64_t kChurnLasts = 250 * base::kMillisecond;

}  // namespace

SamplerController::SamplerController(Host& host, const UnresponsiveThreads& unresponsive,
                                     SamplingStatus& status)
    : host_(host),
      unresponsive_(unresponsive),
      status_(status),
      rate_(host),
      timer_requests_(host.memory.header()),
      random_(base::now_ns()) {}

void SamplerController::try_perf() {
  has_tried_perf_ = true;
  if (host_.setup.under_valgrind != 0) return refuse_perf("valgrind delivers signals only now and then");
  if (host_.setup.use_perf == 0) return refuse_perf("sampler=timer follows the kernel's tick");
  // A thread that blocks it would fill the queue, and the kernel would then send SIGIO, which kills.
  if (wire::is_programs_real_time(host_.setup.signal))
    return refuse_perf("a real-time signal follows the kernel's tick");
  // An event that outlasted an exec would kill the next program.
  if (wire::is_real_time(host_.setup.signal) && !events_end_at_exec())
    return refuse_perf("before Linux 5.13 perf events need signal=URG");
  if (is_emulated(host_.setup)) return refuse_perf("an emulated program is sampled at the kernel's tick");
  idle_event_ = open_idle_perf_event();
  has_perf_ = static_cast<bool>(idle_event_);
  host_.memory.header().has_perf.store(static_cast<uint32_t>(has_perf_));
  if (!has_perf_)
    refuse_perf(absl::StrCat("perf events are refused (", std::strerror(errno), "); see `nexus doctor`"));
}

void SamplerController::refuse_perf(const std::string& reason) {
  has_perf_ = false;
  status_.finest_period_ns = host_.setup.tick_ns;
  status_.why_coarse = reason;
  log(reason);
}

bool SamplerController::open_event(uint32_t tid, Task& task, uint64_t period_ns, Repeats repeats) {
  if (!has_perf_) return false;
  const int error = events_.open(host_, tid, period_ns, repeats);
  task.has_event = error == 0;
  // The program may be one that the collector is not allowed to look into, such as a setuid one.
  if ((error == EACCES || error == EPERM) &&
      std::ranges::none_of(tasks_, [](const auto& each) { return each.second.has_event; })) {
    refuse_perf("perf events are refused for a program that is not dumpable");
  }
  if (error == EMFILE && !std::exchange(has_warned_, true)) {
    say("too few descriptors for a perf event per thread, so some are sampled at the kernel's tick; raise "
        "ulimit -n");
  }
  if (error == 0 || error == ESRCH) return true;
  host_.memory.header().has_perf.store(0);
  return false;
}

// A thread that has stood still for a turn is left alone until a record shows that it runs again.
void SamplerController::count_switches(uint32_t tid, Task& task) const {
  if (!task.has_run || !has_perf_) return;
  const Progress progress = read_progress(host_.proc, tid, task.schedstat).value_or(Progress());
  const SwitchReading reading{host_.clock.now_ns(), progress.cpu_ns, progress.arrivals, progress.queued_ns};
  if (!task.switches)
    task.switches.emplace(task.born_after_ns != 0 ? SwitchReading{task.born_after_ns} : reading,
                          host_.setup.tick_ns);
  else
    task.has_run = reading.cpu_ns != task.switches->latest().cpu_ns;
  if (reading.cpu_ns >= task.switches->latest().cpu_ns) task.switches->add_reading(reading);
  if (!task.has_run) task.schedstat = {};
}

// The period of the thread's repeating event, or 0 for none.
uint64_t SamplerController::period_for(const Task& task, bool is_armed, uint64_t now_ns) const {
  const uint64_t period_ns = host_.periods.usual_ns;
  if (!wire::needs_perf(period_ns, host_.setup.tick_ns)) return 0;
  // At a rate so high that its samples cost more than its switches, even a thread that switches often has an event.
  const bool prefers_ticks = task.switches && task.switches->prefers_ticks() && period_ns >= kShortRun;
  if (!is_armed) {
    const bool awaits_timer =
        prefers_ticks && (task.timer_requested_ns == 0 || now_ns < task.timer_requested_ns + kSlowCheck);
    // Its first sample of a repeating event has the thread start its ticks.
    return now_ns - task.found_ns < kBrief || awaits_timer ? 0 : std::min(period_ns, kShortestAutoPeriod);
  }
  // A long period would meet the same place in each short-lived thread of a kind.
  const bool is_young = period_ns > kShortestAutoPeriod && task.switches &&
                        task.switches->latest().cpu_ns < kYoungPeriods * period_ns;
  return prefers_ticks || is_young ? 0 : period_ns;
}

void SamplerController::equip(uint32_t tid, Task& task, uint64_t now_ns) {
  count_switches(tid, task);
  const bool is_armed = task.slot != nullptr && task.slot->shared->armed.load() != 0;
  const Slot* const slot = is_armed || task.asked_period_ns != 0 ? task.slot : nullptr;
  if (has_perf_ && std::exchange(task.told_slot, slot) != slot) events_.set_slot(tid, slot);

  const uint64_t period_ns = period_for(task, is_armed, now_ns);
  const bool is_new_period = std::exchange(task.asked_period_ns, period_ns) != period_ns;
  bool needs_timer = false;
  if (period_ns != 0) {
    needs_timer = is_new_period && !open_event(tid, task, off_round(period_ns, random_()), Repeats::Always);
  } else if (is_armed || is_new_period) {
    if (std::exchange(task.has_event, false)) events_.close(tid);
  } else if (task.timer_requested_ns == 0) {
    // The handler of any signal makes the timers that have been requested.
    const bool prefers_ticks = task.switches && task.switches->prefers_ticks();
    const uint64_t delay_ns = 20'000 + (prefers_ticks ? 0 : random_() % base::kMillisecond);
    needs_timer = (!task.has_event && !open_event(tid, task, delay_ns, Repeats::Once)) || prefers_ticks;
  }
  if (needs_timer && !is_armed && task.timer_requested_ns == 0) {
    task.timer_requested_ns = now_ns;
    timer_requests_.request(tid);
  }
}

void SamplerController::equip_all(uint64_t now_ns) {
  if (!host_.memory.is_intact()) return;
  // Without Nexus's handler the signals go to one that does not expect them, and blocked ones pile up.
  const bool are_heard = !host_.memory.is_confined() && !unresponsive_.handler_is_gone();
  for (auto& [tid, task] : tasks_)
    are_heard && !unresponsive_.is_deaf(tid) ? equip(tid, task, now_ns) : withdraw_events(tid, task);
  if (!unresponsive_.handler_is_gone()) timer_requests_.deliver();
}

void SamplerController::read(const Turn& /*turn*/, Batch& batch) {
  for (const Record& record : batch.records) {
    rate_.count(record);
    const auto found = record.has_cpu_clock() ? tasks_.find(record.context.tid) : tasks_.end();
    if (found == tasks_.end()) continue;
    Task& task = found->second;
    if (!task.switches) continue;
    task.has_run |= record.readings.cpu_ns > task.switches->latest().cpu_ns;
    if (record.kind == RecordKind::Tick) task.switches->add_tick(record.time_ns, record.readings.system_ns);
  }
  if (is_still_) return;
  for (auto& [tid, task] : tasks_) {
    if (task.has_run && task.switches) task.switches->test_ticks();
  }
}

void SamplerController::find_threads(uint64_t now_ns, bool is_first) {
  const uint64_t born_after_ns = std::exchange(listed_at_ns_, host_.clock.now_ns());
  ++round_;
  for (const uint32_t tid : host_.proc.list_threads()) {
    const auto [entry, is_new] = tasks_.try_emplace(tid);
    Task& task = entry->second;
    task.round = round_;
    if (is_new) calm_from_ns_ = now_ns + base::kSecond;
    if (!is_new || is_first) continue;
    task.found_ns = now_ns;
    task.born_after_ns = born_after_ns;
  }
  absl::erase_if(tasks_, [&](auto& entry) {
    if (entry.second.round == round_) return false;
    withdraw_events(entry.first, entry.second);
    churn_until_ns_ = now_ns + kChurnLasts;
    return true;
  });
}

void SamplerController::match_slots(uint64_t now_ns) {
  for (auto& [tid, task] : tasks_) task.slot = nullptr;
  for (const Slot& slot : host_.blocks.slots) {
    const uint32_t tid = slot.shared->tid.load();
    if (const auto known = tasks_.find(tid); known != tasks_.end()) {
      known->second.slot = &slot;
      continue;
    }
    if (tid == 0 || slot.shared->armed.load() == 0) continue;
    // An id that is no thread of the program's must never be signalled.
    if (syscall(SYS_tgkill, host_.setup.pid, tid, 0) != 0 && errno == ESRCH) continue;
    tasks_[tid] = {.found_ns = now_ns, .slot = &slot};
  }
  if (wants_all_threads_) return;
  // A request may have left threads behind that no call wants.
  absl::erase_if(tasks_, [this](auto& entry) {
    const bool is_armed = entry.second.slot != nullptr && entry.second.slot->shared->armed.load() != 0;
    if (!is_armed) withdraw_events(entry.first, entry.second);
    return !is_armed;
  });
}

bool SamplerController::is_in_use(uint64_t now_ns) {
  if (is_idle_ && host_.memory.header().idle.load() == 0) last_use_ns_ = now_ns;
  if (now_ns >= next_activity_check_ns_ && !(is_still_ && quiet_checks_ == 0)) {
    uint64_t activity = 0;
    bool is_open = false;
    next_activity_check_ns_ =
        now_ns + std::max(kSlowCheck, pause_after(500, [&] {
                            for (const Tally& tally : host_.blocks.tallies) {
                              activity += __atomic_load_n(&tally.shared->calls, __ATOMIC_RELAXED);
                              is_open |= tally.shared->has_open_call();
                            }
                            for (const Slot& slot : host_.blocks.slots) {
                              activity += slot.shared->carries.load();
                              is_open |= slot.shared->carries.load() % 2 != 0;
                            }
                          }));
    if (std::exchange(activity_, activity) != activity || is_open || last_use_ns_ == 0) last_use_ns_ = now_ns;
    quiet_checks_ = last_use_ns_ == now_ns ? 0 : quiet_checks_ + 1;
    return now_ns - last_use_ns_ < kIdleAfter || quiet_checks_ < kQuietChecks;
  }
  return !is_idle_ || last_use_ns_ == now_ns;
}

void SamplerController::rest() {
  if (!std::exchange(is_sampling_, false)) return;
  tasks_.clear();
  events_.forget_all();
  log("sampling rests");
}

void SamplerController::set_idle(bool is_idle) {
  if (std::exchange(is_idle_, is_idle) == is_idle) return;
  host_.memory.header().idle.store(static_cast<uint32_t>(is_idle));
  if (!is_idle) return;
  for (const Tally& tally : host_.blocks.tallies) tally.shared->slow_path_flags.store(1);
}

void SamplerController::stop() {
  rest();
  is_stopped_ = true;
}

bool SamplerController::window_has_ended(uint64_t now_ns) const {
  return host_.memory.header().window_start_ns.load() != 0 &&
         now_ns >= host_.memory.header().window_end_ns.load();
}

void SamplerController::withdraw_events(uint32_t tid, Task& task) {
  events_.forget(tid);
  task.has_event = false;
  task.asked_period_ns = 0;
  task.told_slot = nullptr;
}

// A thread that was born before anything wanted it has no timer, and the caller that waits now can give it one.
void SamplerController::prepare_threads(bool is_awaited) {
  if (!has_tried_perf_ && !host_.functions.profiled.empty()) try_perf();
  if (!has_tried_perf_ && host_.memory.listens() && !is_awaited &&
      host_.memory.header().demand.is_ready.load() != 0 && host_.memory.learn_signal()) {
    try_perf();
    idle_event_ = {};
  }
  if (!is_awaited || !(host_.memory.listens() || host_.functions.follows_locks() ||
                       (host_.functions.wants_all_threads() && !has_perf_)))
    return;
  for (const uint32_t tid : host_.proc.list_threads()) timer_requests_.request(tid);
  timer_requests_.deliver();
}

// Absent if the program's own files want samples now.
std::optional<uint64_t> SamplerController::pause_of_files(uint64_t now_ns) {
  if (host_.functions.profiled.empty() || window_has_ended(now_ns)) return kSlowCheck;
  if (const uint64_t start = host_.memory.header().window_start_ns.load(); start > now_ns) {
    status_.why_off = "the program ended before its delay did";
    return std::min(kSlowCheck, start - now_ns);
  }
  status_.why_off = host_.memory.header().paused.load() != 0 ? "sampling was paused" : "";
  set_idle(!is_in_use(now_ns));
  return is_idle_ ? std::optional(kSlowCheck) : std::nullopt;
}

// While no thread runs, none is born and none needs anything new.
void SamplerController::note_stillness(uint64_t now_ns, bool is_urgent) {
  const uint64_t cpu_ns = tasks_.size() >= kManyThreads ? read_process_cpu_ns(host_.setup.pid) : 0;
  if (std::exchange(process_cpu_ns_, cpu_ns) != cpu_ns || cpu_ns == 0 || is_urgent) ran_at_ns_ = now_ns;
  is_still_ = now_ns > ran_at_ns_ + (4 * kSlowCheck);
}

uint64_t SamplerController::turn_ns(uint64_t now_ns) const {
  if (now_ns < churn_until_ns_) return kListingInChurn;
  const bool is_low_rate = host_.periods.usual_ns >= wire::kLongestPerfPeriod / 2;
  const uint64_t ns = now_ns < calm_from_ns_ ? kListing : is_low_rate ? kListingAtLowRate : kListingInCalm;
  return std::clamp(tasks_.size() * kTurnPerThread * (is_still_ ? 5 : 1), ns, kSlowCheck);
}

uint64_t SamplerController::update(uint64_t now_ns, bool is_urgent, bool is_demanded) {
  status_.signal = host_.setup.signal;
  status_.is_confined = host_.memory.is_confined();
  if (is_stopped_) return kSlowCheck;
  prepare_threads(is_urgent);
  note_stillness(now_ns, is_urgent);
  const std::optional<uint64_t> files_pause_ns = pause_of_files(now_ns);
  const bool rests = files_pause_ns && !is_demanded;
  if (!rests && !has_tried_perf_) try_perf();
  rate_.update(now_ns, tasks_.size(), has_perf_);
  status_.period_ns = host_.periods.usual_ns;
  if (rests) {
    rest();
    return *files_pause_ns;
  }
  if (has_perf_ && !idle_event_) idle_event_ = open_idle_perf_event();

  bool is_first = !std::exchange(is_sampling_, true);
  is_first |= std::exchange(wants_all_threads_, host_.functions.wants_all_threads()) !=
              host_.functions.wants_all_threads();
  is_still_ &= !is_first;
  if (is_first) calm_from_ns_ = now_ns + base::kSecond;
  const uint64_t interval = turn_ns(now_ns);
  if (!is_still_ && wants_all_threads_ && (is_first || is_urgent || now_ns >= next_listing_ns_)) {
    const uint64_t pause = pause_after(50, [&] { find_threads(now_ns, is_first); });
    next_listing_ns_ = now_ns + std::max(interval * 3 / 4, is_first ? 0 : std::min(pause, kSlowCheck));
  }
  if (!is_still_) match_slots(now_ns);
  if (!is_still_) equip_all(now_ns);
  const uint64_t until_end_ns = files_pause_ns.value_or(host_.memory.header().window_end_ns.load() - now_ns);
  return std::min((interval * 3 / 4) + (random_() % (interval / 2)), until_end_ns);
}

}  // namespace nexus::collector
