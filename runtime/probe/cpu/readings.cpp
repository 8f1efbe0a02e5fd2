#include "probe/cpu/readings.h"

#include <sys/resource.h>

#include <utility>

#include "probe/cpu/periods.h"
#include "probe/cpu/timers.h"

namespace nexus::probe {
namespace {

wire::Intervals intervals_of(const Thread& thread) {
  const bool has_ticks = thread.cpu.has_timer || !thread.cpu.armed;
  return {thread.shared->perf_period_ns.load(std::memory_order_relaxed), has_ticks ? tick_interval() : 0,
          look_period_ns()};
}

void add_switches(Thread& thread, Observation& observation) {
  rusage usage;
  sys::call(SYS_getrusage, RUSAGE_THREAD, &usage);
  wire::Readings& readings = observation.readings;
  readings.sleeps = static_cast<uint64_t>(usage.ru_nvcsw);
  readings.preemptions = static_cast<uint64_t>(usage.ru_nivcsw);
  WallState& wall = thread.wall;
  const bool has_slept = std::exchange(wall.sleeps, readings.sleeps) != readings.sleeps;
  wall.has_slept |= has_slept;
  if (has_slept || wall.awake_since == 0) wall.awake_since = observation.time;
  wall.counted_at = observation.time;
  wall.cpu_ns = readings.cpu_ns;
}

// In this order a tick between the two readings cannot pass for one in the kernel.
void add_tick_counts(wire::Readings& readings) {
  const uint64_t both = sys::read_clock(sys::cpu_clock(0, sys::CpuTime::UserAndSystem));
  readings.user_ns = sys::read_clock(sys::cpu_clock(0, sys::CpuTime::User));
  readings.system_ns = since(readings.user_ns, both);
}

}  // namespace

bool has_left_cpu(const Thread& thread, uint64_t time, uint64_t cpu_ns) {
  const uint64_t elapsed_ns = counts_to_ns(since(thread.wall.counted_at, time));
  return elapsed_ns >= since(thread.wall.cpu_ns, cpu_ns) + wire::kShortestWait;
}

Observation observe(Thread& thread, wire::RecordKind kind, uint64_t time, uint64_t cpu_ns) {
  Observation observation{kind, time, {.cpu_ns = cpu_ns}, intervals_of(thread)};
  thread.cpu.read_at = time;
  // The collector takes a change for a sign that signals reach the thread.
  if (kind <= wire::RecordKind::Start) thread.shared->cpu_seen_ns.store(cpu_ns, std::memory_order_relaxed);
  if (observation.intervals.look_ns != 0 && has_left_cpu(thread, time, cpu_ns))
    add_switches(thread, observation);
  return observation;
}

Observation observe_fully(Thread& thread, wire::RecordKind kind) {
  wire::Readings counts;
  add_tick_counts(counts);
  const uint64_t time = count_in_handler();
  Observation observation = observe(thread, kind, time, read_cpu_clock());
  observation.readings.user_ns = counts.user_ns;
  observation.readings.system_ns = counts.system_ns;
  return observation;
}

Observation observe_start(Thread& thread, wire::RecordKind kind) {
  const uint64_t cpu_ns = read_cpu_clock();
  Observation observation = observe(thread, kind, count_in_handler(), cpu_ns);
  if (kind == wire::RecordKind::Start) add_tick_counts(observation.readings);
  // A wait that has just ended has no other stack to go to.
  observation.wants_stack = observation.readings.sleeps != wire::kUnread;
  return observation;
}

Observation observe_tick(Thread& thread) {
  Observation tick = observe_fully(thread, wire::RecordKind::Tick);
  const wire::Readings& now = tick.readings;
  CpuState& cpu = thread.cpu;
  const bool in_kernel = std::exchange(cpu.system_ns, now.system_ns) < now.system_ns;
  const bool is_young = now.cpu_ns - cpu.armed_at_ns <= wire::kBriefTicks * tick.intervals.tick_ns;
  // Perf samples show user code well enough, once a thread has had some.
  tick.wants_stack =
      !std::exchange(cpu.had_perf_sample, false) || in_kernel || is_young || now.sleeps != wire::kUnread;
  cpu.ticked_at_ns = now.cpu_ns;
  cpu.pace.add_tick(now.cpu_ns, tick.intervals);
  return tick;
}

// Reading the CPU clock lets a busy scheduler switch threads at once. The thread would then go on at a tick, with a
// whole period ahead of it, and its samples would keep step with any work that follows the wall clock. So the clock
// is left unread while samples come so closely that they leave no room for a wait, and ticks go on reading it.
Observation observe_perf_sample(Thread& thread) {
  const uint64_t time = count_in_handler();
  const wire::Intervals intervals = intervals_of(thread);
  CpuState& cpu = thread.cpu;
  cpu.had_perf_sample = true;
  const uint64_t gap_ns = counts_to_ns(since(std::exchange(cpu.perf_sampled_at, time), time));
  const uint64_t ticks_until_overdue = cpu.pace.is_skipping() ? wire::kTicksUntilTimeout : 2;
  const bool is_on_time = gap_ns <= intervals.perf_ns + wire::kShortestWait;
  const bool was_read_lately =
      counts_to_ns(since(cpu.read_at, time)) < ticks_until_overdue * intervals.tick_ns;
  Observation sample = is_on_time && was_read_lately
                           ? Observation{wire::RecordKind::PerfSample, time, {}, intervals}
                           : observe(thread, wire::RecordKind::PerfSample, time, read_cpu_clock());
  if (cpu.pace.add_perf_sample(sample.readings.cpu_ns, intervals.perf_ns)) {
    add_tick_counts(sample.readings);
    cpu.system_ns = sample.readings.system_ns;
    cpu.read_at = time;
  }
  return sample;
}

}  // namespace nexus::probe
