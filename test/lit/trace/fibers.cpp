// Fibers switch inside traced calls, so calls do not end in the order in which they began.
// Every call is in the trace, and the trace is still well nested.
// RUN: %{cxx} -O2 %s %{link} -o app
// RUN: ./app 2> stderr.log
// RUN: for file in t.log t.json t.pftrace; do NEXUS_OPTIONS=trace_file=$file ./app || exit; done
// RUN: for file in stderr.log t.log t.json t.pftrace; do %{check_trace} $file | FileCheck %s || exit; done

// CHECK: calls=300 {{.*}} function=step
// CHECK: calls={{[0-9]+}} {{.*}} function=task
// CHECK: open=0 threads=1
#include <sys/mman.h>
#include <ucontext.h>

#include <cstddef>

constexpr int kFibers = 3;
constexpr int kSteps = 100;
constexpr size_t kStackSize = size_t{64} * 1024;

ucontext_t scheduler;
ucontext_t fibers[kFibers];
int steps = 0;

[[nexus::trace, gnu::noinline]] void step() { ++steps; }

[[nexus::trace]] void task(int id) {
  for (int i = 0; i < kSteps; ++i) {
    step();
    swapcontext(&fibers[id], &scheduler);
  }
}

[[nexus::trace]] void schedule() {
  for (int round = 0; round <= kSteps; ++round) {
    for (ucontext_t& fiber : fibers) swapcontext(&scheduler, &fiber);
  }
}

int main() {
  for (int id = 0; id < kFibers; ++id) {
    getcontext(&fibers[id]);
    fibers[id].uc_stack.ss_sp =
        mmap(nullptr, kStackSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    fibers[id].uc_stack.ss_size = kStackSize;
    fibers[id].uc_link = &scheduler;
    makecontext(&fibers[id], reinterpret_cast<void (*)()>(task), 1, id);
  }
  schedule();
  return steps == kFibers * kSteps ? 0 : 1;
}
