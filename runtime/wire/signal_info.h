// The signal that samples a thread between two ticks, which both the collector and the probe send.
#pragma once

#include <csignal>

#include "wire/header.h"

namespace nexus::wire {

// What a sample between ticks is sent with; see wait_gate.h. An exec throws away the pending signals of timers.
inline siginfo_t signal_between_ticks(uint32_t signal) {
  siginfo_t info{};
  info.si_signo = static_cast<int>(signal);
  info.si_code = SI_TIMER;
  info.si_value.sival_ptr = reinterpret_cast<void*>(SignalValue::BetweenTicks);
  return info;
}

}  // namespace nexus::wire
