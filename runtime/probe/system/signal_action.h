// A signal's action as the kernel holds it. glibc's sigaction refuses the signals that it reserves.
#pragma once

#include <csignal>
#include <cstdint>

#include "probe/system/system.h"

namespace nexus::probe {

// The layout is the same on x86-64 and aarch64.
struct KernelAction {
  uint64_t handler;
  uint64_t flags;
  uint64_t restorer;
  uint64_t mask;

  bool operator==(const KernelAction&) const = default;
  [[nodiscard]] bool has_handler() const { return handler > reinterpret_cast<uint64_t>(SIG_IGN); }
};

inline KernelAction action_of(int signal) {
  KernelAction action{};
  sys::call(SYS_rt_sigaction, signal, 0, &action, 8);
  return action;
}

}  // namespace nexus::probe
