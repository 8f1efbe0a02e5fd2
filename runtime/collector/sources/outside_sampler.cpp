#include "collector/sources/outside_sampler.h"

#include <algorithm>
#include <utility>

namespace nexus::collector {
namespace {

// A thread that is further than this from where it had a whole stack may be on a fiber.
constexpr uint64_t kNearOwnStack = uint64_t{1} << 20;

}  // namespace

bool OutsideSampler::watch(uint32_t tid, PerfRings::Reach reach) {
  std::vector<base::Descriptor> events = rings_->open_events(tid, reach);
  if (events.empty()) return false;
  events_[tid] = std::move(events);
  threads_.erase(tid);
  return true;
}

void OutsideSampler::unwatch(uint32_t tid) {
  events_.erase(tid);
  threads_.erase(tid);
}

bool OutsideSampler::collect(uint64_t& lost) {
  PerfRings::Haul haul = rings_->take();
  reports_ = std::move(haul.reports);
  lost += haul.lost;
  earlier_losses_ = losses_;
  losses_ += haul.was_full || haul.lost != 0 ? 1 : 0;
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

OutsideSampler::Thread& OutsideSampler::thread_of(uint32_t tid, const Host& host) {
  const auto [entry, is_new] = threads_.try_emplace(tid);
  if (is_new)
    entry->second = {.name = host.thread_name(tid), .losses_at_poll = earlier_losses_, .event_of_ring = {}};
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
  Stack stack = finisher.finish(raw);
  if (stack.root == Stack::Root::None) thread.own_sp = sp;
  if (stack.root != Stack::Root::Incomplete ||
      std::max(sp, thread.own_sp) - std::min(sp, thread.own_sp) < kNearOwnStack)
    return stack;
  raw.header.is_on_fiber = 1;
  return finisher.finish(raw);
}

std::vector<Record> OutsideSampler::take_records(const Host& host, StackFinisher& finisher) {
  // A thread's last sample can come a moment after the news of its end.
  absl::erase_if(threads_, [](const auto& entry) { return entry.second.has_ended; });
  std::vector<Record> records;
  for (PerfReport& report : std::exchange(reports_, {})) {
    if (report.kind == PerfReport::Kind::Birth) {
      std::string name = thread_of(report.parent, host).name;
      threads_[report.tid] = {
          .name = std::move(name), .losses_at_poll = earlier_losses_, .event_of_ring = {}};
      continue;
    }
    Thread& thread = thread_of(report.tid, host);
    if (report.kind == PerfReport::Kind::Rename) thread.name = report.name;
    if (report.kind == PerfReport::Kind::Death) thread.has_ended = true;
    if (report.kind != PerfReport::Kind::Sample ||
        thread.event_of_ring.try_emplace(report.ring, report.event).first->second != report.event) {
      continue;
    }
    Record& record = records.emplace_back();
    record.kind = RecordKind::OutsideSample;
    record.time_ns = report.time_ns;
    record.context = {
        report.tid, thread.name, {}, std::make_shared<const Stack>(unwind(report, thread, finisher))};
    record.intervals.perf_ns = rings_->period_ns();
  }
  return records;
}

void OutsideSampler::mark(Record& poll, const Host& host) {
  poll.is_sampled_from_outside = true;
  poll.intervals.perf_ns = rings_->period_ns();
  Thread& thread = thread_of(poll.context.tid, host);
  poll.context.thread = thread.name;
  // The rings were read after the poll, so a loss may lie on either side of it.
  const bool is_new_loss = std::exchange(thread.losses_at_poll, losses_) != losses_;
  const bool has_lost = std::exchange(thread.loss_may_follow_poll, is_new_loss) || is_new_loss;
  poll.silence = has_lost ? Remainder::Lost : rings_->sees_kernel() ? Remainder::None : Remainder::Kernel;
}

}  // namespace nexus::collector
