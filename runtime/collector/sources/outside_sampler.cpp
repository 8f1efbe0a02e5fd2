#include "collector/sources/outside_sampler.h"

#include <absl/strings/str_cat.h>
#include <fcntl.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "collector/system/log.h"

namespace nexus::collector {
namespace {

// A thread that is further than this from where it had a whole stack may be on a fiber.
constexpr uint64_t kNearOwnStack = uint64_t{1} << 20;

// A thread that is born while events are being opened may inherit none, so the threads are listed again.
constexpr int kListings = 3;

absl::Status why_not_watched(uint32_t pid, size_t threads) {
  if (errno == EMFILE) {
    return absl::ResourceExhaustedError(absl::StrCat("too few descriptors for ", counted(threads, "thread"),
                                                     ", which need one for each CPU; raise ulimit -Hn"));
  }
  return absl::PermissionDeniedError(absl::StrCat("perf events are refused for process ", pid, " (",
                                                  std::strerror(errno), "); run nexus with sudo"));
}

}  // namespace

absl::Status OutsideSampler::watch_on_new_rings(const ProcFolder& proc) {
  // The files that /proc and the names need must not find every descriptor taken.
  std::vector<base::Descriptor> spare(32);
  for (base::Descriptor& each : spare) each = base::Descriptor(open("/", O_PATH | O_CLOEXEC));
  bool has_found = true;
  for (int listing = 0; listing < kListings && std::exchange(has_found, false); ++listing) {
    const std::vector<uint32_t> tids = proc.list_threads();
    for (const uint32_t tid : tids) {
      PerfRings::Events& events = events_[tid];
      if (events.size() == rings_->count()) continue;
      events.resize(inherited_rings_);
      if (rings_->open_events(tid, PerfRings::Reach::AndItsNewThreads, events)) {
        has_found = true;
      } else if (errno != ESRCH) {
        return why_not_watched(pid_, tids.size());
      }
    }
  }
  return absl::OkStatus();
}

// Threads may be given each other's CPUs, and pass their events on, so each gets events for all rings.
absl::Status OutsideSampler::watch_all(const ProcFolder& proc) {
  watches_all_ = true;
  absl::Status status = rings_->cover(cpus_of_process(pid_));
  if (status.ok() && inherited_rings_ < rings_->count()) status = watch_on_new_rings(proc);
  if (status.ok()) inherited_rings_ = rings_->count();
  for (auto& [tid, events] : events_) events.resize(std::min(events.size(), inherited_rings_));
  has_lacked_cpus_ |= inherited_rings_ < online_cpus();
  return status;
}

bool OutsideSampler::watch(uint32_t tid, PerfRings::Reach reach) {
  // Time on a CPU that gets no ring is named.
  rings_->cover(cpus_of_thread(tid)).IgnoreError();
  PerfRings::Events events;
  if (!rings_->open_events(tid, reach, events)) return false;
  has_lacked_cpus_ |= rings_->count() < online_cpus();
  events_[tid] = std::move(events);
  threads_.erase(tid);
  return true;
}

void OutsideSampler::unwatch(uint32_t tid) {
  if (const auto watched = events_.extract(tid); watched && has_lacked_cpus_)
    known_elsewhere_ns_ -= PerfRings::time_elsewhere_ns(watched.mapped());
  threads_.erase(tid);
}

// The kernel would change the period of an open event, but not of those that threads have inherited from it.
void OutsideSampler::change_period(uint64_t period_ns, const ProcFolder& proc) {
  const uint64_t old_period_ns = rings_->period_ns();
  const size_t old_rings = std::exchange(inherited_rings_, 0);
  auto old_events = std::exchange(events_, {});
  rings_->set_period(period_ns);
  const auto renew = [this](const auto& entry) {
    return rings_->open_events(entry.first, PerfRings::Reach::Thread, events_[entry.first]) || errno == ESRCH;
  };
  if (watches_all_ ? watch_all(proc).ok() : std::ranges::all_of(old_events, renew)) {
    known_elsewhere_ns_ = 0;
    return;
  }
  rings_->set_period(old_period_ns);
  inherited_rings_ = old_rings;
  events_ = std::move(old_events);
}

// Nothing tells of a change of affinity, and a thread may be back before anyone looks. Its events' times show it all the same.
bool OutsideSampler::has_run_elsewhere() {
  has_lacked_cpus_ |= rings_->count() < online_cpus();
  if (!has_lacked_cpus_) return false;
  int64_t ns = 0;
  for (const auto& [tid, events] : events_) ns += PerfRings::time_elsewhere_ns(events);
  if (ns - known_elsewhere_ns_ < static_cast<int64_t>(rings_->period_ns())) return false;
  known_elsewhere_ns_ = ns;
  return true;
}

void OutsideSampler::follow_to_other_cpus(const ProcFolder& proc) {
  if (std::exchange(has_checked_cpus_, true) || !has_run_elsewhere()) return;
  ++gaps_.other_cpus;
  if (!can_add_cpus_) return;
  if (watches_all_) {
    can_add_cpus_ = watch_all(proc).ok();
    return;
  }
  for (auto& [tid, events] : events_) {
    can_add_cpus_ = can_add_cpus_ && rings_->cover(cpus_of_thread(tid)).ok();
    rings_->open_events(tid, PerfRings::Reach::Thread, events);
  }
}

bool OutsideSampler::collect(uint64_t& lost) {
  PerfRings::Contents contents = rings_->take();
  reports_ = std::move(contents.reports);
  lost += contents.lost;
  has_checked_cpus_ = false;
  earlier_gaps_ = gaps_;
  gaps_.losses += contents.was_full || contents.lost != 0 ? 1 : 0;
  // Before Linux 5.13 the children of a fork inherit the events too.
  std::erase_if(reports_, [&](const PerfReport& report) { return report.pid != pid_; });
  const auto exec = std::find_if(reports_.rbegin(), reports_.rend(), [](const PerfReport& report) {
    return report.kind == PerfReport::Kind::Exec;
  });
  if (exec == reports_.rend()) return false;
  reports_.erase(reports_.begin(), exec.base());
  threads_.clear();
  return true;
}

OutsideSampler::Thread& OutsideSampler::thread_of(uint32_t tid, const ProcFolder& proc) {
  const auto [entry, is_new] = threads_.try_emplace(tid);
  if (is_new)
    entry->second = {.name = proc.thread_name(tid), .gaps_at_poll = earlier_gaps_, .event_of_ring = {}};
  return entry->second;
}

// Nothing outside tells whether a thread is on a fiber, whose root is marked less surely than a thread's.
Stack OutsideSampler::unwind(PerfReport& sample, Thread& thread, StackFinisher& finisher) {
  const uint64_t sp = sample.registers.sp;
  if (sample.registers.key == 0) return {{}, Stack::Root::Kernel};
  RawSample raw{};
  raw.header.ending = wire::Ending::NoRule;
  raw.header.registers = sample.registers;
  raw.header.stack_start = sp;
  raw.stack = std::move(sample.stack);
  raw.general_registers = std::move(sample.general_registers);
  Stack stack = finisher.finish(raw);
  if (stack.root == Stack::Root::None) thread.own_sp = sp;
  if (stack.root != Stack::Root::Incomplete ||
      std::max(sp, thread.own_sp) - std::min(sp, thread.own_sp) < kNearOwnStack)
    return stack;
  raw.header.is_on_fiber = 1;
  return finisher.finish(raw);
}

std::vector<Record> OutsideSampler::take_records(const ProcFolder& proc, StackFinisher& finisher) {
  // A thread's last sample can come a moment after the news of its end.
  absl::erase_if(threads_, [](const auto& entry) { return entry.second.has_ended; });
  std::vector<Record> records;
  for (PerfReport& report : std::exchange(reports_, {})) {
    if (report.kind == PerfReport::Kind::Birth) {
      std::string name = thread_of(report.parent, proc).name;
      threads_[report.tid] = {.name = std::move(name), .gaps_at_poll = earlier_gaps_, .event_of_ring = {}};
      continue;
    }
    Thread& thread = thread_of(report.tid, proc);
    if (report.kind == PerfReport::Kind::Rename) thread.name = report.name;
    if (report.kind == PerfReport::Kind::Death) thread.has_ended = true;
    if (report.kind == PerfReport::Kind::Throttle) thread.was_throttled = true;
    if (report.kind != PerfReport::Kind::Sample ||
        thread.event_of_ring.try_emplace({report.ring, report.period_ns}, report.event).first->second !=
            report.event) {
      continue;
    }
    Record& record = records.emplace_back();
    record.kind = RecordKind::OutsideSample;
    record.time_ns = report.time_ns;
    record.context = {
        report.tid, thread.name, {}, std::make_shared<const Stack>(unwind(report, thread, finisher))};
    record.intervals.perf_ns = report.period_ns;
  }
  return records;
}

// Why samples of the thread may be missing since its last poll, if they may.
Remainder OutsideSampler::take_gap(Thread& thread) const {
  const Gaps earlier = std::exchange(thread.gaps_at_poll, gaps_);
  const bool was_throttled = std::exchange(thread.was_throttled, false);
  if (earlier.losses != gaps_.losses) return Remainder::Lost;
  if (earlier.other_cpus != gaps_.other_cpus) return Remainder::OtherCpu;
  return was_throttled ? Remainder::Throttled : Remainder::None;
}

void OutsideSampler::mark(Record& poll, const ProcFolder& proc) {
  follow_to_other_cpus(proc);
  poll.is_sampled_from_outside = true;
  poll.intervals.perf_ns = rings_->period_ns();
  Thread& thread = thread_of(poll.context.tid, proc);
  poll.context.thread = thread.name;
  // The rings were read after the poll, so a gap may lie on either side of it.
  const Remainder gap = take_gap(thread);
  const Remainder earlier = std::exchange(thread.gap_after_poll, gap);
  poll.silence = gap != Remainder::None ? gap : earlier;
  if (poll.silence == Remainder::None && !rings_->sees_kernel()) poll.silence = Remainder::Kernel;
}

}  // namespace nexus::collector
