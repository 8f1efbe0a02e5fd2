// /proc says "running" both of a thread on a CPU and of one that waits for a CPU. This tells the two apart: a thread is on
// a CPU if it has arrived on one more often than it has been switched out.
#pragma once

#include <algorithm>
#include <cstdint>

namespace nexus::collector {

class CpuPresence {
 public:
  // The counters must be of one moment. The kernel misses an arrival now and then, so each reading that shows the truth
  // in another way corrects the difference: a sleep, or a clock that has advanced without a switch.
  bool is_on_cpu(uint64_t cpu_ns, uint64_t arrivals, uint64_t switches, bool is_asleep) {
    const auto lead = static_cast<int64_t>(arrivals - switches);
    const bool has_run_on = switches == switches_ && cpu_ns != cpu_ns_;
    lead_off_cpu_ = is_asleep ? lead : has_run_on ? lead - 1 : std::min(lead_off_cpu_, lead);
    cpu_ns_ = cpu_ns;
    switches_ = switches;
    return lead > lead_off_cpu_;
  }

 private:
  int64_t lead_off_cpu_ = 0;
  uint64_t cpu_ns_ = 0;
  uint64_t switches_ = UINT64_MAX;
};

}  // namespace nexus::collector
