#include "probe/signal_safe/waiting.h"

#include <sys/resource.h>

#include <utility>

#include "probe/signal_safe/capture.h"
#include "probe/signal_safe/scopes.h"

namespace nexus::probe {
namespace {

struct Moment {
  uint64_t count;
  uint64_t cpu_ns;
};

struct Waiting {
  uint64_t ns;
  uint64_t seen_ns;  // by the watcher, and so inside a call
};

bool has_slept_since_last_asked(Thread& thread) {
  rusage usage;
  sys::call(SYS_getrusage, RUSAGE_THREAD, &usage);
  return std::exchange(thread.last_sleeps, usage.ru_nvcsw) != usage.ru_nvcsw;
}

// Leaves everything for later if the thread was off the CPU for less than `at_least_ns`.
Waiting take_waiting(Thread& thread, Moment now, uint64_t at_least_ns) {
  const bool is_known = thread.last_wall_count != 0;
  const uint64_t elapsed = is_known ? counts_to_ns(since(thread.last_wall_count, now.count)) : 0;
  const uint64_t off_cpu = since(since(thread.last_wall_cpu_ns, now.cpu_ns), elapsed);
  if (is_known && off_cpu < at_least_ns) return {};
  thread.last_wall_count = now.count;
  thread.last_wall_cpu_ns = now.cpu_ns;
  const uint64_t seen = thread.seen_waiting_ns.exchange(0, std::memory_order_relaxed);
  if (is_known && off_cpu < wire::kShortestWait) return {};
  // If it never slept, that is all of its time off the CPU. Otherwise only the watcher can tell.
  if (has_slept_since_last_asked(thread) || !is_known) return {seen, seen};
  if (off_cpu > seen) thread.extra_waiting_ns.fetch_add(off_cpu - seen, std::memory_order_relaxed);
  return {off_cpu, seen};
}

void capture_at(Thread& thread, const wire::Registers& registers, uint64_t weight_ns, Moment now) {
  const Waiting waiting = take_waiting(thread, now, weight_ns != 0 ? 0 : kLongWait);
  const Scope* scope = innermost_scope(&thread);
  const uint64_t age = scope != nullptr ? scope->age_ns(now.count) : UINT64_MAX;
  // A call that is old enough for a long wait may have short ones from before its time on top.
  const bool began_earlier = since(age < kLongWait ? 0 : age, waiting.ns) >= kLongWait;
  const uint64_t own = began_earlier ? std::min({waiting.ns, waiting.seen_ns, age}) : waiting.ns;
  if (weight_ns + own != 0) capture(thread, registers, {.weight_ns = weight_ns, .waited_ns = own});
  if (own != waiting.ns)
    capture(thread, registers, {.waited_ns = waiting.ns - own, .least_age_ns = waiting.ns});
}

}  // namespace

void capture_with_waiting(Thread& thread, const wire::Registers& registers, uint64_t weight_ns,
                          uint64_t cpu_ns) {
  if (process().wall_period_ns.load(std::memory_order_relaxed) != 0) {
    capture_at(thread, registers, weight_ns, {count_in_handler(), cpu_ns});
  } else if (weight_ns != 0) {
    capture(thread, registers, {.weight_ns = weight_ns});
  }
}

void capture_last_waiting(Thread& thread, const wire::Registers& registers, uint64_t end) {
  // Reading the CPU clock can cost the thread its turn, but that wait comes after `end`.
  capture_at(thread, registers, 0, {end, sys::read_clock(CLOCK_THREAD_CPUTIME_ID)});
}

}  // namespace nexus::probe
