// What the nexus_call of a traced coroutine holds. The probe keeps the call's clock, since the collector may read its
// stretches in any order.
#pragma once

#include <nexus/abi.h>

#include <cstdint>

#include "probe/core/clock.h"
#include "probe/core/startup.h"
#include "wire/stopwatch.h"
#include "wire/trace_event.h"

namespace nexus::probe {

struct __attribute__((may_alias)) TracedCoroutine {
  uint64_t dropped_mark;
  wire::Stopwatch duration;  // by now()
  uint64_t id;               // 0 if the call is not timed

  // Null unless the call is a timed one of a coroutine that tells its suspensions apart.
  static TracedCoroutine* of(const nexus_site& site, nexus_call* call) {
    auto* coroutine = reinterpret_cast<TracedCoroutine*>(call);
    return (site.flags & NEXUS_SITE_AWAITS) != 0 && coroutine->id != 0 ? coroutine : nullptr;
  }

  // Lines on stderr are timed without the counter, which is calibrated only when a collector starts.
  static uint64_t now() { return traces_to_file() ? read_count() : monotonic_ns(); }

  void begin() {
    const uint64_t start = now();
    duration = wire::Stopwatch::running_since(start);
    id = ((start ^ (reinterpret_cast<uint64_t>(this) << 24)) & wire::kNoteMask) | 1;
  }

  void suspend(wire::Note how) {
    if (how == wire::Note::Yields) duration = duration.stopped(now());
    if (how == wire::Note::Defers) duration = wire::Stopwatch::stopped_at(0);
  }

  void resume() {
    if (!duration.is_running()) duration = duration.started(now());
  }
};
static_assert(sizeof(TracedCoroutine) == sizeof(nexus_call));

}  // namespace nexus::probe
