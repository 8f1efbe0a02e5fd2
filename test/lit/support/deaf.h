// libc keeps a program from blocking the sampling signal, so a test that wants a deaf thread asks the kernel.
#pragma once

#include <csignal>
#include <cstdint>

#include "truth.h"

constexpr int kSamplingSignal = 32;

// `how` is SIG_BLOCK or SIG_UNBLOCK. It leaves out only the signal by which glibc carries out setuid.
inline void mask_all_signals(int how) {
  const uint64_t all = ~(uint64_t{1} << kSamplingSignal);
  REQUIRE(syscall(SYS_rt_sigprocmask, how, &all, nullptr, sizeof all) == 0);
}

// Whether the calling thread is signalled while it runs for that long.
inline bool is_signalled_within(double ms) {
  const uint64_t sampling = uint64_t{1} << (kSamplingSignal - 1);
  uint64_t pending = 0;
  syscall(SYS_rt_sigprocmask, SIG_BLOCK, &sampling, nullptr, sizeof sampling);
  burn(ms);
  syscall(SYS_rt_sigpending, &pending, sizeof pending);
  syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &sampling, nullptr, sizeof sampling);
  return (pending & sampling) != 0;
}
