// Tells whether a thread keeps step with the kernel's tick, so that ticks meet only a few points of its work.
//
// That is so if it wakes and sleeps with a period of which some few make a whole number of ticks. Looks at random moments
// then show a peak in the spectrum of its activity at that frequency.
#pragma once

#include <cstdint>
#include <span>

namespace nexus::collector {

struct SeenAt {
  uint64_t time_ns;
  bool is_awake;
};

bool keeps_step_with_tick(std::span<const SeenAt> looks, uint64_t tick_ns);

}  // namespace nexus::collector
