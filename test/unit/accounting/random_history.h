// Machines and threads that do anything, by the seed.
#pragma once

#include <array>

#include "simulated_thread.h"

namespace nexus::collector {

inline Machine any_machine(std::mt19937_64& random) {
  Machine machine;
  machine.has_perf = random() % 3 != 0;
  machine.has_timers = !machine.has_perf || random() % 8 != 0;
  machine.is_wall = random() % 2 == 0;
  machine.counts_all_threads = random() % 2 == 0;
  machine.missed_ticks = random() % 3 == 0 ? static_cast<double>(random() % 101) / 100 : 0;
  machine.lost_records = random() % 4 == 0 ? 0.2 : 0;
  machine.period_ns = std::array{200 * kUs, kMs, kMs, 10 * kMs}[random() % 4];
  return machine;
}

// From microseconds to a tenth of a second, with each order of magnitude as likely as the others.
inline uint64_t any_length(History& history) {
  return history.between(kUs, 4 * kUs << history.between(0, 15));
}

inline void do_anything(History& history, SimulatedThread& thread, int steps) {
  int depth = 0;
  for (int step = 0; step < steps; ++step) {
    const Place place = history.between(1, 4);
    switch (history.between(0, 9)) {
      case 0:
      case 1:
        thread.enter();
        ++depth;
        break;
      case 2:
      case 3:
        if (depth > 0) thread.leave(), --depth;
        break;
      case 4:
        thread.system_call(place, any_length(history));
        break;
      case 5:
        thread.sleep(place, any_length(history));
        break;
      case 6:
        thread.wait_for_cpu(place, any_length(history));
        break;
      case 7:
        thread.block_signals(history.happens(0.4));
        break;
      default:
        thread.compute(place, any_length(history));
    }
  }
}

inline void make_any_threads(History& history) {
  for (uint64_t count = history.between(1, 6); count > 0; --count) {
    SimulatedThread thread(history, history.between(0, 200 * kMs));
    if (history.machine.counts_all_threads && history.happens(0.3)) {
      thread.be_found_after(any_length(history));
      thread.compute(1, any_length(history));
    } else {
      do_anything(history, thread, static_cast<int>(history.between(1, 30)));
    }
    thread.end();
  }
}

}  // namespace nexus::collector
