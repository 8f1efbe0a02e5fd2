// CPU-bound work, in the program's own code and in libc. With EMPTY_HANDLER_HZ set it takes that many signals a
// second and does nothing about them, which is the least that sampling by signal can cost.
#include <benchmark/benchmark.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string>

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

template <uint64_t (*Work)(uint64_t)>
void work(benchmark::State& state) {
  uint64_t value = 1;
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(value = Work(value));
}

bool signal_by_timer(long period_ns) {
  timer_t timer = nullptr;
  const itimerspec schedule{{0, period_ns}, {0, period_ns}};
  return timer_create(CLOCK_MONOTONIC, nullptr, &timer) == 0 &&
         timer_settime(timer, 0, &schedule, nullptr) == 0;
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

void start_empty_handler(const benchmark::State& /*state*/) {
  const char* const hz = std::getenv("EMPTY_HANDLER_HZ");
  if (hz == nullptr || std::signal(SIGALRM, [](int) {}) != SIG_DFL) return;
  const auto start = std::getenv("EMPTY_HANDLER_ON_PERF") != nullptr ? signal_by_perf_event : signal_by_timer;
  if (!start(1'000'000'000 / std::stol(hz))) std::abort();
}

void in_runs(benchmark::internal::Benchmark* runs) {
  runs->Setup(start_empty_handler)->Iterations(2)->Repetitions(9);
}

BENCHMARK(work<in_own_code>)->Name("own")->Apply(in_runs);
BENCHMARK(work<in_libc>)->Name("libc")->Apply(in_runs);

}  // namespace

BENCHMARK_MAIN();
