// Samples of time, memory and locks have their call's labels. So have the calls within it, and the work that it carries.
// RUN: %{cxx} -O2 %s %{link} && ./a.out > truth && %{judge} cpu.pb && %{judge} wall.pb WALL && %{judge} memory.pb MEMORY
// EXPECT: near(ms(path="/a", scope="inside"), a, 0.05) and near(ms(path="/b", scope="inside"), b, 0.05)
// EXPECT: ms("query", path="/b", table="users") > 0.9 * ms("query") > 0
// EXPECT: near(ms(step="late"), late, 0.15) and ms("early", step="late") == 0
// EXPECT: near(ms("carried_work", path="/c", scope="carried"), carried, 0.15)
// WALL: near(ms(id=0, state="blocked"), slept, 0.1) and near(ms(id=1, lock="gate"), waited, 0.15)
// MEMORY: total("alloc_space", kind="small") == 3000 and total("inuse_space", kind="large") == 500_000

// RUN: go tool pprof -top -tagfocus=id=0 wall.pb | FileCheck %s --check-prefix=PPROF --implicit-check-not=mutex_lock
// PPROF: nanosleep
// RUN: nexus top --label path=/b cpu.pb | FileCheck %s --check-prefix=FILTERED --implicit-check-not=carried_work
// FILTERED: query
// RUN: nexus top --by kind --type alloc_space memory.pb | FileCheck %s --check-prefix=BY
// BY:      calls time min p50 p90 p99 max alloc_space function kind
// BY-NEXT: 1 {{.*}} 488.28KiB allocate large
// BY-NEXT: 3 {{.*}} 2.93KiB allocate small
// RUN: nexus top --by scope cpu.pb | FileCheck %s --check-prefix=BUILT-IN
// BUILT-IN:      total share scope
// BUILT-IN-NEXT: % inside
// BUILT-IN-NEXT: % carried
// RUN: not nexus top --by pth cpu.pb 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: --by: nothing has the label 'pth'{{.*}} did you mean 'path'?
#include <nexus/nexus.h>

#include <functional>
#include <mutex>
#include <thread>

#include "truth.h"

[[nexus::profile("cpu.pb", "threads=caller", "label=table")]] void query(const char* table) { burn(10); }
OWN_FRAME void early() { burn(60); }
OWN_FRAME void carried_work() { tell("carried", burn(100)); }

[[nexus::profile("cpu.pb", "threads=caller", "label=path")]] void handle(const char* path,
                                                                         const std::function<void()>& work) {
  work();
}

double timed(const char* path, const std::function<void()>& work) {
  const double start = thread_ms();
  handle(path, work);
  return thread_ms() - start;
}

std::mutex gate;
[[nexus::profile("wall.pb", "locks=on", "label=id")]] void wait(int id) {
  const double start = wall_ms();
  if (id == 0) usleep(150'000);
  const std::scoped_lock lock(gate);
  tell(id == 0 ? "slept" : "waited", wall_ms() - start);
}

void* volatile block;
[[nexus::profile("memory.pb", "memory=all", "label=kind")]] void allocate(const char* kind, size_t bytes) {
  block = malloc(bytes);
}

int main() {
  double a = 0;
  double b = 0;
  for (int i = 0; i < 12; ++i) {
    a += timed("/a", [] { burn(25); });
    b += timed("/b", [] { burn(40), query("users"); });
  }
  tell("a", a);
  tell("b", b);
  std::function<void()> task;
  handle("/c", [&] {
    task = nexus::carry(carried_work);
    early();
    nexus::label("step", "late");
    tell("late", burn(100));
  });
  handle("/d", [] {});
  std::thread(task).join();

  wait(0);
  gate.lock();
  std::thread waiter(wait, 1);
  usleep(200'000);
  gate.unlock();
  waiter.join();

  for (int i = 0; i < 3; ++i) allocate("small", 1000);
  allocate("large", 500'000);
}
