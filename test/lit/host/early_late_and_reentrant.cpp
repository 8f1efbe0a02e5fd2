// Annotated code that runs before main, after it, in signal handlers, and inside the allocator.
// RUN: %{cxx} -O2 -fno-builtin %s %{link} && ./a.out > counts && %{calls} *.pb | diff - counts
// RUN: rm *.pb && NEXUS_OPTIONS='clock=wall trace=timestamp trace_file=trace.json' ./a.out > counts
// RUN: %{calls} *.pb | diff - counts && %{check_trace} trace.json
#include <sys/time.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "truth.h"

extern "C" void* __libc_malloc(size_t size);

std::atomic<long> signals = 0;
std::atomic<long> news = 0;

// What libc allocates on Nexus's behalf is not counted, so this one is only traced.
extern "C" [[nexus::trace("none")]] void* malloc(size_t size) { return __libc_malloc(size); }

[[nexus::profile("new.pb")]] void* operator new(size_t size) {
  ++news;
  return malloc(size);
}
void operator delete(void* block) noexcept { free(block); }

[[nexus::profile]] [[nexus::trace("none")]] void on_signal(int /*signal*/) { ++signals; }
[[nexus::profile]] [[nexus::trace("none")]] void interrupted() { spin(1); }
[[nexus::profile]] void before_main() { spin(1); }
[[nexus::profile]] void after_main() { spin(1); }
[[nexus::profile]] void after_thread() { spin(1); }

const struct Global {
  Global() { before_main(); }
  ~Global() { after_main(); }
} global;

struct PerThread {
  ~PerThread() { after_thread(); }
};

int main() {
  for (int i = 0; i < 3; ++i) std::thread([] { thread_local const PerThread local; }).join();
  signal(SIGALRM, on_signal);
  itimerval often{{0, 100}, {0, 100}};
  setitimer(ITIMER_REAL, &often, nullptr);
  long calls = 0;
  for (; signals < 500; ++calls) interrupted();
  signal(SIGALRM, SIG_IGN);
  printf("1 after_main\n3 after_thread\n1 before_main\n%ld interrupted\n%ld on_signal\n%ld operator new\n",
         calls, signals.load(), news.load());
}
