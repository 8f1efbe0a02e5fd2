// Calls in every round of a thread's key destructors, and in signal handlers meanwhile, are kept and are in order.
// RUN: %{cxx} -O2 %s %{link}
// RUN: for file in t.log t.json t.pftrace; do \
// RUN:   NEXUS_OPTIONS=trace_file=$file ./a.out && %{check_trace} $file && \
// RUN:   %{calls} $file | FileCheck %s && %{calls} calls.pb | FileCheck %s || exit; done
// CHECK: 800 in_handler
// CHECK: 201 job
// CHECK: 800 tidy_up

// Under `nexus run` the time in a key's destructor has its stack.
// RUN: clang++ -std=c++20 %{includes} -O2 -w %s -o plain && nexus run -o whole.pb ./plain slowly > truth
// RUN: %{judge} whole.pb
// EXPECT: near(ms("flush_cache"), flush_ms, 0.15)
#include <pthread.h>

#include <csignal>
#include <thread>

#include "truth.h"

pthread_key_t key;

[[nexus::profile("calls.pb"), nexus::trace]] void job() { usleep(200); }
[[nexus::profile("calls.pb"), nexus::trace]] void in_handler() { usleep(100); }
[[nexus::profile("calls.pb"), nexus::trace]] void tidy_up(void* value) {
  raise(SIGUSR1);
  pthread_setspecific(key, value);
}

OWN_FRAME void flush_cache(void* /*value*/) { tell("flush_ms", burn(200)); }

void run_thread() {
  pthread_setspecific(key, &key);
  job();
}

int main(int argc, char** /*argv*/) {
  job();
  signal(SIGUSR1, [](int) { in_handler(); });
  REQUIRE(pthread_key_create(&key, argc > 1 ? flush_cache : tidy_up) == 0);
  if (argc > 1) {
    std::thread([] {
      burn(100);
      run_thread();
    }).join();
    return 0;
  }
  for (int round = 0; round < 25; ++round) {
    std::jthread threads[8];
    for (std::jthread& thread : threads) thread = std::jthread(run_thread);
  }
}
