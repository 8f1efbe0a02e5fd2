#include "collector/sources/sampler_controller.h"

#include <absl/strings/str_cat.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "collector/sources/perf_event.h"
#include "collector/system/budget.h"
#include "collector/system/log.h"

namespace nexus::collector {
namespace {

// How often the program's threads are listed.
constexpr uint64_t kListing = 10 * base::kMillisecond;
// Waking up is most of the collector's cost, so it does so less often once no threads are being made.
constexpr uint64_t kListingInCalm = 25 * base::kMillisecond;
constexpr uint64_t kListingInChurn = 4 * base::kMillisecond;
// A thread counts as brief until it is this old.
constexpr uint64_t kBrief = 8 * base::kMillisecond;
constexpr uint64_t kSlowCheck = 100 * base::kMillisecond;
constexpr uint64_t kIdleAfter = base::kSecond;
// Time alone is no sign of rest: a first call may have waited all of it for a collector that was held up.
constexpr uint64_t kQuietChecks = 3;
constexpr int kSpareDescriptors = 64;
constexpr uint64_t kChurnLasts = 250 * base::kMillisecond;

}  // namespace

SamplerController::SamplerController(Host& host, const UnresponsiveThreads& unresponsive,
                                     SamplingStatus& status)
    : host_(host),
      unresponsive_(unresponsive),
      status_(status),
      timer_requests_(host.memory.header()),
      random_(base::now_ns()) {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  highest_descriptor_ = static_cast<int>(std::min<rlim_t>(limit.rlim_cur, 1 << 20)) - kSpareDescriptors;
}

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

bool SamplerController::open_event(uint32_t tid, Task& task, uint64_t period_ns, bool repeats) {
  task.event = base::Descriptor();
  task.period_ns = 0;
  if (!has_perf_) return false;
  host_.memory.header().has_opened_events.store(1);
  task.event = open_perf_event(host_, tid, period_ns, repeats ? Repeats::Always : Repeats::Once);
  const int error = task.event ? 0 : errno;
  // The program may be one that the collector is not allowed to look into, such as a setuid one.
  if ((error == EACCES || error == EPERM) &&
      std::ranges::none_of(tasks_, [](const auto& each) { return bool(each.second.event); })) {
    refuse_perf("perf events are refused for a program that is not dumpable");
  }
  if (task.event.get() > highest_descriptor_ || error == EMFILE) {
    task.event = base::Descriptor();
    if (!std::exchange(has_warned_, true)) {
      say("too few descriptors for a perf event per thread, so some are sampled at the kernel's tick; raise "
          "ulimit -n");
    }
  }
  if (task.event && repeats) task.period_ns = period_ns;
  if (task.event || error == ESRCH) return true;
  host_.memory.header().has_perf.store(0);
  return false;
}

void SamplerController::equip(uint32_t tid, Task& task, uint64_t now_ns) {
  const uint64_t period = host_.functions.period_ns();
  const bool is_armed = task.slot != nullptr && task.slot->shared->armed.load() != 0;
  const bool needs_perf = wire::needs_perf(period, host_.setup.tick_ns);
  bool is_reached = true;
  if (needs_perf && (is_armed || now_ns - task.found_ns >= kBrief)) {
    if (std::exchange(task.asked_period_ns, period) != period) {
      is_reached = open_event(tid, task, off_round(period, random_()), true);
    }
  } else if (!is_armed && !task.event && !task.has_timer_request) {
    is_reached = open_event(tid, task, 20'000 + (random_() % base::kMillisecond), false);
  }
  if (!is_reached && !is_armed && !std::exchange(task.has_timer_request, true)) timer_requests_.request(tid);
  if (task.slot != nullptr && task.slot->shared->perf_period_ns.load() != task.period_ns) {
    task.slot->shared->perf_period_ns.store(task.period_ns);
  }
}

void SamplerController::find_threads(uint64_t now_ns, bool is_first) {
  ++round_;
  for (const uint32_t tid : host_.proc.list_threads()) {
    const auto [entry, is_new] = tasks_.try_emplace(tid);
    Task& task = entry->second;
    task.round = round_;
    if (is_new && !is_first) task.found_ns = now_ns;
    if (is_new) calm_from_ns_ = now_ns + base::kSecond;
  }
  if (absl::erase_if(tasks_, [&](const auto& entry) { return entry.second.round != round_; }) != 0) {
    churn_until_ns_ = now_ns + kChurnLasts;
  }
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
  absl::erase_if(tasks_, [](auto& entry) {
    const bool is_armed = entry.second.slot != nullptr && entry.second.slot->shared->armed.load() != 0;
    if (!is_armed) withdraw_event(entry.second);
    return !is_armed;
  });
}

bool SamplerController::is_in_use(uint64_t now_ns) {
  if (is_idle_ && host_.memory.header().idle.load() == 0) last_use_ns_ = now_ns;
  if (now_ns >= next_activity_check_ns_) {
    uint64_t activity = 0;
    bool is_open = false;
    next_activity_check_ns_ =
        now_ns + std::max(kSlowCheck, pause_after(500, [&] {
                            for (const Tally& tally : host_.blocks.tallies) {
                              activity += __atomic_load_n(&tally.shared->calls, __ATOMIC_RELAXED);
                              is_open |= tally.shared->open_since.load() != 0;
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
  for (const Slot& slot : host_.blocks.slots) slot.shared->perf_period_ns.store(0);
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

void SamplerController::withdraw_event(Task& task) {
  task.event = base::Descriptor();
  task.period_ns = 0;
  task.asked_period_ns = 0;
  if (task.slot != nullptr) task.slot->shared->perf_period_ns.store(0);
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

uint64_t SamplerController::update(uint64_t now_ns, bool is_urgent, bool is_demanded) {
  status_.signal = host_.setup.signal;
  status_.is_confined = host_.memory.is_confined();
  status_.period_ns = host_.functions.period_ns();
  if (is_stopped_) return kSlowCheck;
  prepare_threads(is_urgent);
  const std::optional<uint64_t> files_pause_ns = pause_of_files(now_ns);
  if (files_pause_ns && !is_demanded) {
    rest();
    return *files_pause_ns;
  }
  if (!has_tried_perf_) try_perf();
  if (has_perf_ && !idle_event_) idle_event_ = open_idle_perf_event();

  bool is_first = !std::exchange(is_sampling_, true);
  is_first |= std::exchange(wants_all_threads_, host_.functions.wants_all_threads()) !=
              host_.functions.wants_all_threads();
  if (is_first) calm_from_ns_ = now_ns + base::kSecond;
  const uint64_t interval = now_ns < churn_until_ns_ ? kListingInChurn
                            : now_ns < calm_from_ns_ ? kListing
                                                     : kListingInCalm;
  if (wants_all_threads_ && (is_first || is_urgent || now_ns >= next_listing_ns_)) {
    const uint64_t pause = pause_after(50, [&] { find_threads(now_ns, is_first); });
    next_listing_ns_ = now_ns + std::max(interval * 3 / 4, is_first ? 0 : std::min(pause, kSlowCheck));
  }
  match_slots(now_ns);
  if (host_.memory.is_intact()) {
    // Without Nexus's handler the signals go to one that does not expect them, and blocked ones pile up.
    for (auto& [tid, task] : tasks_) {
      const bool is_heard =
          !host_.memory.is_confined() && !unresponsive_.handler_is_gone() && !unresponsive_.is_deaf(tid);
      is_heard ? equip(tid, task, now_ns) : withdraw_event(task);
    }
    if (!unresponsive_.handler_is_gone()) timer_requests_.deliver();
  }
  const uint64_t until_end_ns = files_pause_ns.value_or(host_.memory.header().window_end_ns.load() - now_ns);
  return std::min((interval * 3 / 4) + (random_() % (interval / 2)), until_end_ns);
}

}  // namespace nexus::collector
