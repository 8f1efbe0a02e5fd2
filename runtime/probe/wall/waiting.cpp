#include "probe/wall/waiting.h"

#include <sys/resource.h>

#include <utility>

#include "probe/calls/scopes.h"
#include "probe/unwind/capture.h"

namespace nexus::probe {
namespace {

struct Moment {
  uint64_t count;
  uint64_t cpu_ns;
};

struct Waiting {
  uint64_t ns = 0;
  uint64_t seen_ns = 0;  // by the watcher, and so inside a call
  uint64_t times = 1;
};

Switches take_switches(Thread& thread) {
  rusage usage;
  sys::call(SYS_getrusage, RUSAGE_THREAD, &usage);
  const Switches now{static_cast<uint64_t>(usage.ru_nvcsw), static_cast<uint64_t>(usage.ru_nivcsw)};
  const Switches before = std::exchange(thread.last_switches, now);
  return {now.sleeps - before.sleeps, now.waits - before.waits};
}

uint64_t off_cpu_since_last_taken(const Thread& thread, Moment now) {
  const uint64_t elapsed = counts_to_ns(since(thread.last_wall_count, now.count));
  return since(since(thread.last_wall_cpu_ns, now.cpu_ns), elapsed);
}

// Reading the CPU clock can cost the thread its turn, but that wait comes after `end`.
Moment end_of_call(uint64_t end) { return {end, sys::read_clock(CLOCK_THREAD_CPUTIME_ID)}; }

// Leaves everything for later if the thread was off the CPU for less than `at_least_ns`.
Waiting take_waiting(Thread& thread, Moment now, uint64_t at_least_ns) {
  const bool is_known = thread.last_wall_count != 0;
  const uint64_t off_cpu = off_cpu_since_last_taken(thread, now);
  if (is_known && off_cpu < at_least_ns) return {};
  thread.last_wall_count = now.count;
  thread.last_wall_cpu_ns = now.cpu_ns;
  const uint64_t seen = thread.seen_waiting_ns.exchange(0, std::memory_order_relaxed);
  if (is_known && off_cpu < wire::kShortestWait) return {};
  // If it never slept, that is all of its time off the CPU. Otherwise only the watcher can tell.
  const Switches switches = take_switches(thread);
  thread.has_slept |= switches.sleeps != 0;
  if (switches.sleeps != 0 || !is_known) return {seen, seen};
  if (off_cpu > seen) thread.extra_waiting_ns.fetch_add(off_cpu - seen, std::memory_order_relaxed);
  return {off_cpu, seen, std::max<uint64_t>(switches.waits, 1)};
}

// Short waits may be from before the call, unless it began with none left over.
uint64_t least_wait_at_exit(const Thread& thread) {
  return thread.settled_call == thread.top->start ? wire::kShortestWait : kLongWait;
}

void capture_at(Thread& thread, const wire::Registers& registers, uint64_t weight_ns, Moment now,
                uint64_t at_least_ns) {
  const Waiting waiting = take_waiting(thread, now, at_least_ns);
  // A call that is old enough for a long wait may have short ones from before its time on top.
  const uint64_t least_age =
      waiting.ns / waiting.times < kLongWait ? 0 : std::max(kLongWait, waiting.ns - kLongWait);
  const uint64_t age = age_of_innermost_call(&thread, now.count);
  const uint64_t own = age >= least_age ? waiting.ns : std::min({waiting.ns, waiting.seen_ns, age});
  if (weight_ns + own != 0) capture(thread, registers, {.weight_ns = weight_ns, .waited_ns = own});
  if (own != waiting.ns)
    capture(thread, registers,
            {.waited_ns = waiting.ns - own, .begun_by = since(ns_to_counts(least_age), now.count)});
}

}  // namespace

void capture_with_waiting(Thread& thread, const wire::Registers& registers, uint64_t weight_ns,
                          uint64_t cpu_ns) {
  if (process().wall_period_ns.load(std::memory_order_relaxed) != 0) {
    capture_at(thread, registers, weight_ns, {count_in_handler(), cpu_ns}, weight_ns != 0 ? 0 : kLongWait);
  } else if (weight_ns != 0) {
    capture(thread, registers, {.weight_ns = weight_ns});
  }
}

void capture_earlier_waiting(Thread& thread, const wire::Registers& registers) {
  // In this order, a wait that reading the clock brings about comes before the call too.
  const uint64_t cpu_ns = sys::read_clock(CLOCK_THREAD_CPUTIME_ID);
  capture_at(thread, registers, 0, {count_in_handler(), cpu_ns}, 0);
}

bool may_have_waited(const Thread& thread, uint64_t end) {
  return thread.last_wall_count == 0 ||
         off_cpu_since_last_taken(thread, end_of_call(end)) >= least_wait_at_exit(thread);
}

void capture_last_waiting(Thread& thread, const wire::Registers& registers, uint64_t end) {
  capture_at(thread, registers, 0, end_of_call(end), least_wait_at_exit(thread));
}

}  // namespace nexus::probe
