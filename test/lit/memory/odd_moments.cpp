// Allocations before main, in a signal handler, in a thread's destructors, on both sides of a fork, and as one fails.
// RUN: %{cxx} -O2 %s %{link} && NEXUS_OPTIONS='memory=all threads=caller threads@joins=all' %{await} ./a.out > truth
// RUN: %{judge} early.pb EARLY && %{judge} interrupted.pb SIGNAL && %{judge} farewell.pb END && %{judge} joins.pb JOIN
// RUN: %{judge} forks.pb PARENT && %{judge} forks.*.pb CHILD && %{judge} fails.pb FAIL
// EARLY: stat("alloc_bytes") == total("inuse_space", "^early") == 101
// SIGNAL: total("alloc_objects", "^on_signal") == signals > 20 and total("alloc_objects", "^interrupted") == rounds
// SIGNAL: total("inuse_space") == 0 and total("alloc_space", "[incomplete]") == 0
// END: stat("alloc_bytes") == total("alloc_space", "^farewell") == 5 * 202 and total("inuse_space") == 0
// JOIN: total("alloc_space", "^unannotated_farewell") == 4 * 303
// PARENT: stat("alloc_bytes") == total("inuse_space") == 404 + 606
// CHILD: stat("alloc_bytes") == total("inuse_space") == total("alloc_space", "^forks") == 505
// FAIL: total("alloc_objects", "^fails") == 1 and total("alloc_space", "^fails") == 707
#include <pthread.h>
#include <sys/time.h>
#include <sys/wait.h>

#include <cfenv>
#include <csignal>
#include <cstdint>
#include <new>
#include <thread>

#include "Inputs/keep.h"

[[nexus::profile]] void* early() { return keep(malloc(101)); }
void* const kEarly = early();

// glibc's allocator bears with this as long as the two sizes stay in their own lists of the thread's cache.
volatile sig_atomic_t signals;
OWN_FRAME void on_signal(int /*signal*/) {
  free(keep(malloc(200)));  // NOLINT(bugprone-signal-handler,cert-sig30-c,cert-msc54-cpp)
  signals = signals + 1;
}

[[nexus::profile]] long interrupted() {
  const itimerval often{{0, 200}, {0, 200}};
  const itimerval never{};
  long rounds = 0;
  for (; signals < 200; ++rounds) {
    free(keep(malloc(24)));
    if (rounds == 0) setitimer(ITIMER_REAL, &often, nullptr);
  }
  setitimer(ITIMER_REAL, &never, nullptr);
  return rounds;
}

[[nexus::profile]] void farewell() { free(keep(malloc(202))); }
OWN_FRAME void unannotated_farewell() { free(keep(malloc(303))); }

struct Local {
  ~Local() { farewell(); }
};

// Its destructor comes after Nexus's own, in every round that there is.
pthread_key_t key;
void destroy(void* value) {
  unannotated_farewell();
  farewell();
  pthread_setspecific(key, value);
}

[[nexus::profile]] void joins() {
  pthread_key_create(&key, destroy);
  std::thread([] {
    thread_local const Local local;
    pthread_setspecific(key, &key);
  }).join();
}

// NOLINTBEGIN(clang-analyzer-unix.Malloc)
[[nexus::profile]] void forks() {
  void* const parents = keep(malloc(404));
  if (fork() == 0) {
    free(parents);
    keep(malloc(505));
    _exit(0);
  }
  wait(nullptr);
  keep(malloc(606));
}
// NOLINTEND(clang-analyzer-unix.Malloc)

bool was_told;
[[nexus::profile]] void fails() {
  std::set_new_handler([] {
    was_told = true;
    std::set_new_handler(nullptr);
  });
  try {
    operator delete(keep(operator new(SIZE_MAX / 4)));
    REQUIRE(false);
  } catch (const std::bad_alloc&) {
    REQUIRE(was_told && operator new(SIZE_MAX / 4, std::nothrow) == nullptr);
  }
  feclearexcept(FE_ALL_EXCEPT);
  operator delete(keep(operator new(707)));
  REQUIRE(fetestexcept(FE_ALL_EXCEPT) == 0);
}

int main() {
  free(keep(malloc(200)));
  signal(SIGALRM, on_signal);  // NOLINT(bugprone-signal-handler,cert-sig30-c,cert-msc54-cpp)
  tell("rounds", static_cast<double>(interrupted()));
  tell("signals", signals);
  joins();
  forks();
  fails();
}
