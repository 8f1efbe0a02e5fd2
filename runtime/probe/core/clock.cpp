#include "probe/core/clock.h"

#include <cstring>

#include "probe/system/proc_files.h"

namespace nexus::probe {
namespace {

// With readings that are good to some 30 ns, this gives the rate to 20 parts in a million.
constexpr uint64_t kCalibration = 2 * sys::kMillisecond;

bool kernel_offers(const char* clock_source) {
  char names[256] = {};
  sys::read_start("/sys/devices/system/clocksource/clocksource0/available_clocksource",
                  {names, sizeof names - 1});
  const char* found = std::strstr(names, clock_source);
  return found != nullptr && (found == names || found[-1] == ' ') && found[std::strlen(clock_source)] == ' ';
}

struct Reading {
  uint64_t count;
  uint64_t ns;
};

// The best of a few tries, since any one may be interrupted.
Reading read_both_clocks() {
  Reading best{};
  uint64_t narrowest = UINT64_MAX;
  for (int i = 0; i < 8; ++i) {
    const uint64_t before = wire::read_counter();
    const uint64_t ns = monotonic_ns();
    const uint64_t width = wire::read_counter() - before;
    if (width >= narrowest) continue;
    narrowest = width;
    best = {before + (width / 2), ns};
  }
  return best;
}

}  // namespace

void calibrate_clock(wire::Setup& setup) {
  if (!cpu::counter_is_steady() || (cpu::kClockSource != nullptr && !kernel_offers(cpu::kClockSource))) {
    setup.ns_per_count = 1;
    return;
  }
  const Reading first = read_both_clocks();
  sys::sleep(kCalibration);
  const Reading second = read_both_clocks();
  const bool runs = second.count > first.count && second.ns > first.ns;
  if (runs) {
    setup.origin_count = second.count;
    setup.origin_ns = second.ns;
    setup.counter = 1;
  }
  setup.ns_per_count =
      runs ? static_cast<double>(second.ns - first.ns) / static_cast<double>(second.count - first.count) : 1;
}

}  // namespace nexus::probe
