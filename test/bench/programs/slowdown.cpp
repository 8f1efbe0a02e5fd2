// CPU-bound work, in the program's own code and in libc. With EMPTY_HANDLER_HZ set it takes that many signals a
// second and does nothing about them, which is the least that sampling by signal can cost.
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <memory>
#include <string>

#include "turns.h"

namespace {

// Each step needs the one before, so the speed does not depend on what else the core is doing.
[[nexus::profile, gnu::noinline]] uint64_t in_own_code(uint64_t state) {
  for (int i = 0; i < 4'000'000; ++i) state = (state ^ (state >> 29)) * 0x9E3779B97F4A7C15;
  return state;
}

// Several frames deep in code that has no frame pointers.
[[nexus::profile, gnu::noinline]] uint64_t in_libc(uint64_t state) {
  char text[64];
  for (int i = 0; i < 20'000; ++i) {
    std::snprintf(text, sizeof text, "%.20e", static_cast<double>(state) / 7);
    state = static_cast<uint64_t>(std::strtod(text, nullptr)) + 0x123456789ABC;
  }
  return state;
}

// libstdc++ counts these without atomic instructions as long as the process has one thread.
[[gnu::noinline]] uint64_t on_the_heap(uint64_t state) {
  std::shared_ptr<uint64_t> kept[16];
  for (size_t i = 0; i < 300'000; ++i)
    kept[i % 16] = kept[(i * 7) % 16] = std::make_shared<uint64_t>(state + i);
  return *kept[0];
}

// The source that Nexus uses, because it cuts no sleep short.
bool signal_by_perf_event(long period_ns) {
  perf_event_attr event{};
  event.size = sizeof event;
  event.type = PERF_TYPE_SOFTWARE;
  event.config = PERF_COUNT_SW_TASK_CLOCK;
  event.sample_period = static_cast<uint64_t>(period_ns);
  event.exclude_kernel = 1;
  const auto file = static_cast<int>(syscall(SYS_perf_event_open, &event, 0, -1, -1, 0));
  return file >= 0 && fcntl(file, F_SETSIG, SIGALRM) == 0 && fcntl(file, F_SETOWN, getpid()) == 0 &&
         fcntl(file, F_SETFL, O_ASYNC) == 0;
}

}  // namespace

int main() {
  const char* const hz = std::getenv("EMPTY_HANDLER_HZ");
  const long period_ns = hz != nullptr ? 1'000'000'000 / std::stol(hz) : 0;
  const bool on_perf = std::getenv("EMPTY_HANDLER_ON_PERF") != nullptr;
  std::signal(SIGALRM, [](int) {});
  timer_t timer = nullptr;
  if (on_perf ? !signal_by_perf_event(period_ns) : timer_create(CLOCK_MONOTONIC, nullptr, &timer) != 0)
    return 1;

  // The timer would go on firing while the other programs have their turns.
  const auto set_running = [&](bool is_running) {
    const timespec period{0, is_running ? period_ns : 0};
    const itimerspec schedule{period, period};
    if (!on_perf) timer_settime(timer, 0, &schedule, nullptr);
  };
  volatile uint64_t seed = 1;
  // A turn must last for several periods, or its median would count a whole number of samples.
  const auto for_long = [&] {
    for (int i = 0; i < 8; ++i) seed = in_own_code(seed);
    return seed;
  };
  take_turns({{"own", [&] { return in_own_code(seed); }},
              {"long", for_long},
              {"libc", [&] { return in_libc(seed); }},
              {"heap", [&] { return on_the_heap(seed); }}},
             set_running);
}
