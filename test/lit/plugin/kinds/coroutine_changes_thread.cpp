// Only the running stretches of a coroutine are inside its scope, on whichever thread they run.
// RUN: %{cxx} -O2 -g %s %{link} -fplugin-arg-nexus-debug=verify
// RUN: env NEXUS_OPTIONS=quiet ./a.out 2> trace.txt > limits.txt
// RUN: FileCheck %s --check-prefix=TRACE < trace.txt
// RUN: nexus convert hop.pb -o hop.folded
// RUN: grep -q 'hop.*first_stretch' hop.folded && grep -q 'hop.*second_stretch' hop.folded
// RUN: not grep while_suspended hop.folded
// RUN: nexus top --json hop.pb | %{python} %S/../Inputs/check_total.py limits.txt
// RUN: %{calls} hop.pb | FileCheck %s --check-prefix=CALLS --match-full-lines

// TRACE: [[[#MAIN:]]] enter hop
// TRACE-NEXT: [[[#MAIN]]] suspend hop
// TRACE-NEXT: [[[#MAIN]]] resume hop
// TRACE-NEXT: [[[#MAIN]]] suspend hop
// TRACE-NOT: [[[#MAIN]]]
// TRACE-NEXT: resume hop
// TRACE-NOT: [[[#MAIN]]]
// TRACE-NEXT: exit hop
// CALLS: 1 hop
#include <pthread.h>

#include <cstdio>
#include <ctime>

#include "../Inputs/task.h"

long long now(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return (time.tv_sec * 1'000'000'000LL) + time.tv_nsec;
}

[[gnu::always_inline]] inline void spin() {
  const long long end = now(CLOCK_THREAD_CPUTIME_ID) + 60'000'000;
  while (now(CLOCK_THREAD_CPUTIME_ID) < end) {
    for (int i = 0; i < 100'000; ++i) asm volatile("");
  }
}
[[gnu::noinline]] void first_stretch() { spin(); }
[[gnu::noinline]] void while_suspended() { spin(); }
[[gnu::noinline]] void second_stretch() { spin(); }

[[nexus::profile, nexus::trace("emit")]] Task hop() {
  first_stretch();
  co_yield 0;
  second_stretch();
}

int main() {
  const long long start = now(CLOCK_MONOTONIC);
  Task task = hop();
  task.handle.resume();
  const long long suspended = now(CLOCK_MONOTONIC);
  while_suspended();
  const long long resumed = now(CLOCK_MONOTONIC);
  pthread_t thread{};
  const auto resume = [](void* task) -> void* {
    static_cast<Task*>(task)->handle.resume();
    return nullptr;
  };
  pthread_create(&thread, nullptr, resume, &task);
  pthread_join(thread, nullptr);
  task.handle.destroy();
  // The least and the most that the call can have taken.
  std::printf("%lld %lld\n", 120'000'000LL, now(CLOCK_MONOTONIC) - start - (resumed - suspended));
}
