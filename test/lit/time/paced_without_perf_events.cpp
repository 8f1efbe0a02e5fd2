// A loop whose period is in step with the kernel's tick always meets the tick in the same phases. Without perf events it
// is sampled between ticks, and none of its waits is cut short for that.
// RUN: %{cxx} -O2 %s %{link} && export NEXUS_OPTIONS=sampler=timer
// RUN: for hz in 125 1000; do %{unprivileged} ./a.out $hz 8 > truth 2> said && %{judge} frame.pb || exit; done
// RUN: ./a.out 250 10 futex > truth && %{judge} frame.pb
// EXPECT: all(abs(share(name) - part) < 0.08 for name, part in [("first", one), ("second", two), ("third", three)])
// EXPECT: near(ms(), cpu, 0.05) and ms("nexus::probe::*hooked_*") == 0
// RUN: ./a.out 125 3 waits > truth && %{judge} frame.pb WAITS
// WAITS: stat("rate_hz") > 500 and waits > 1000
// A static program has no hooks, so it is not signalled between ticks, and the line at exit says so.
// RUN: %{cxx} -O2 -static %s %{build}/lib/libnexus_rt.a -o static && ./static 125 1 2>&1 | FileCheck %s
// CHECK: shares may be far off: a thread runs in step with the kernel's tick
#include <linux/futex.h>
#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/socket.h>

#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <string_view>

#include "truth.h"

double spent[3];
long waits = 0;

// The wall clock is read in user code, and gives the scheduler no occasion to switch.
[[gnu::always_inline]] inline void work_for(double ms, double& sum) {
  const double start = thread_ms();
  for (const double end = wall_ms() + ms; wall_ms() < end;) spin(500);
  sum += thread_ms() - start;
}

OWN_FRAME void first(double ms) { work_for(ms, spent[0]); }
OWN_FRAME void second(double ms) { work_for(ms, spent[1]); }
OWN_FRAME void third(double ms) { work_for(ms, spent[2]); }

OWN_FRAME void wait_briefly() {
  static const int kEvents = epoll_create1(0);
  static char buffer[1 << 16];
  const timespec moment{0, 1000};
  timespec soon{};
  clock_gettime(CLOCK_REALTIME, &soon);
  soon.tv_nsec = soon.tv_nsec < 999'990'000 ? soon.tv_nsec + 5000 : soon.tv_nsec;
  timeval brief{0, 1};
  epoll_event event{};
  sigset_t none;
  sigemptyset(&none);
  sem_t semaphore;
  sem_init(&semaphore, 0, 0);
  int word = 0;
  static FILE* const kZeros = fopen("/dev/zero", "r");
  REQUIRE(nanosleep(&moment, nullptr) == 0 && usleep(1) == 0 && ppoll(nullptr, 0, &moment, &none) == 0);
  REQUIRE(select(0, nullptr, nullptr, nullptr, &brief) == 0 && epoll_wait(kEvents, &event, 1, 0) == 0);
  REQUIRE(sigtimedwait(&none, nullptr, &moment) == -1 && errno == EAGAIN);
  REQUIRE(sem_timedwait(&semaphore, &soon) == -1 && errno == ETIMEDOUT);
  REQUIRE(syscall(SYS_futex, &word, FUTEX_WAIT, 0, &moment) == -1 && errno == ETIMEDOUT);
  REQUIRE(read(fileno(kZeros), buffer, sizeof buffer) == sizeof buffer);
  waits += 9;
}

[[nexus::profile]] OWN_FRAME void frame(double period_ms, bool does_wait) {
  for (int i = 0; i < (does_wait ? 3 : 1); ++i) {
    first(period_ms / (does_wait ? 30 : 10));
    if (does_wait) wait_briefly();
  }
  second(period_ms / 10);
  third(period_ms / 10);
}

// The arguments are the loop's rate, its seconds, and how else it waits.
int main(int argc, char** argv) {
  const long hz = strtol(argv[1], nullptr, 10);
  const std::string_view how = argc > 3 ? argv[3] : "";
  std::mutex mutex;
  std::condition_variable never;
  double cpu = 0;
  auto due = std::chrono::steady_clock::now();
  for (long left = hz * strtol(argv[2], nullptr, 10); left > 0; --left) {
    const double start = thread_ms();
    frame(1e3 / static_cast<double>(hz), how == "waits");
    cpu += thread_ms() - start;
    // On a busy machine, frames with many waits are late. A loop that hurried to catch up would be in step with nothing.
    do {
      due += std::chrono::nanoseconds(1'000'000'000 / hz);
    } while (how == "waits" && due <= std::chrono::steady_clock::now());
    const long due_ns = due.time_since_epoch().count();
    const timespec next{due_ns / 1'000'000'000, due_ns % 1'000'000'000};
    std::unique_lock lock(mutex);
    how == "futex" ? (void)never.wait_until(lock, due)
                   : REQUIRE(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, nullptr) == 0);
  }
  const double all = spent[0] + spent[1] + spent[2];
  tell("one", spent[0] / all);
  tell("two", spent[1] / all);
  tell("three", spent[2] / all);
  tell("cpu", cpu);
  tell("waits", static_cast<double>(waits));
}
