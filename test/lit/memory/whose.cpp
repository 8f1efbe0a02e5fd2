// `threads`, nexus::carry, slower_than and a pause choose allocations as they choose samples. The exact sums are those
// of the threads inside the function, in every call.
// RUN: %{cxx} -O2 %s %{link} && ./a.out
// RUN: %{judge} all.pb ALL && %{judge} caller.pb CALLER && %{judge} slow.pb SLOW && %{judge} both.pb BOTH
// RUN: %{judge} elsewhere.pb ELSEWHERE
// ALL: total("alloc_space", "^other_work", scope="other") == 1000 and total("alloc_space", "^own_work") == 10
// ALL: total("alloc_space", "^carried_work", scope="carried") == 100 and stat("alloc_bytes") == 10 + 7
// ALL: total("alloc_space") == 1110
// CALLER: total("alloc_space") == total("alloc_space", "^own_work") + total("alloc_space", "^carried_work") == 110
// SLOW: stat("allocs") == 3 * 1002 and stat("kept") == 2
// SLOW: total("alloc_space", "^slow_path") == 2 * 5000 and total("inuse_space", "^slow_path") == 2 * 2000
// SLOW: total("peak_space", "^slow_path") == 2000 + 5000 and total("alloc_space", "^slow_path", call=1) == 5000
// SLOW: total("alloc_objects", "^fast_path") == 0
// BOTH: stat("alloc_bytes", "outer") == 30 and stat("alloc_bytes", "inner") == 20 and stat("allocs", "plain") is None
// BOTH: total("alloc_space") == 30 and total("alloc_space", function="inner") == 20
// ELSEWHERE: near(total("alloc_space", "^other_work"), 1e6, 0.05) and stat("alloc_bytes") == 0
#include <nexus/nexus.h>

#include <functional>
#include <semaphore>
#include <thread>

#include "Inputs/keep.h"

OWN_FRAME void own_work() { free(keep(malloc(10))); }
OWN_FRAME void carried_work() { free(keep(malloc(100))); }
OWN_FRAME void other_work(size_t size) { free(keep(malloc(size))); }

// A thread that is there before the calls, and runs a task without allocating for it.
std::binary_semaphore has_task(0);
std::binary_semaphore is_done(0);
std::function<void()> task;
template <class Task>
void on_worker(Task work) {
  task = std::ref(work);
  has_task.release();
  is_done.acquire();
}

[[gnu::always_inline]] inline void share_work() {
  own_work();
  on_worker(nexus::carry([] { carried_work(); }));
  on_worker([] { other_work(1000); });
  nexus::pause();
  free(keep(malloc(7)));
  nexus::resume();
}

[[nexus::profile("memory=all")]] void all() { share_work(); }
[[nexus::profile("memory=all", "threads=caller")]] void caller() { share_work(); }

// NOLINTBEGIN(clang-analyzer-unix.Malloc)
OWN_FRAME void slow_path() {
  keep(malloc(2000));
  free(keep(malloc(3000)));
}
// NOLINTEND(clang-analyzer-unix.Malloc)
OWN_FRAME void fast_path() { free(keep(malloc(1))); }

[[nexus::profile("memory=all", "slower_than=700ms")]] void slow(bool is_slow) {
  if (is_slow) {
    slow_path();
    usleep(710'000);
  }
  for (int i = 0; !is_slow && i < 3002; ++i) fast_path();
}

[[nexus::profile("both.pb", "memory=all")]] void inner() { free(keep(malloc(20))); }
[[nexus::profile("both.pb")]] void plain() {
  own_work();
  inner();
}
[[nexus::profile("both.pb", "memory=all")]] void outer() { plain(); }

[[nexus::profile("memory=on")]] void elsewhere() {
  on_worker([] {
    for (int i = 0; i < 10'000; ++i) other_work(100);
  });
}

int main() {
  std::thread([] {
    for (;; is_done.release()) {
      has_task.acquire();
      task();
    }
  }).detach();
  elsewhere();
  caller();
  all();
  slow(true);
  slow(false);
  slow(true);
  outer();
  on_worker([] { other_work(1000); });
}
