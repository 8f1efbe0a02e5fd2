// Threads that block every signal are sampled from outside, and their time goes only to the calls that it belongs to.
// REQUIRES: perf
// RUN: %{cxx} -O2 %s %{link} && %{unprivileged} ./a.out > truth
// RUN: %{judge} handle.pb HANDLE && %{judge} delegate.pb DELEGATE
// HANDLE: near(ms("inside < handle", scope="inside"), in_handle, 0.25) and ms("between") == 0 and near(ms(), in_handle, 0.25)
// DELEGATE: near(ms("pool_work", scope="other", thread="worker"), in_pool, 0.1) and near(ms(), in_pool, 0.1)
//
// RUN: g++ -std=c++20 -O2 -Wno-attributes %{includes} %s -pthread -o plain
// RUN: nexus run -o whole.pb ./plain > truth && %{judge} whole.pb WHOLE
// WHOLE: near(ms(), in_all, 0.03) and near(ms("pool_work"), in_pool, 0.1) and ms("[unsampled]") < 0.1 * ms()
#include <pthread.h>

#include <csignal>
#include <thread>

#include "deaf.h"

OWN_FRAME void inside() { spin(1'000'000); }
OWN_FRAME void between() { spin(1'000'001); }
OWN_FRAME double pool_work() { return burn(900); }

[[nexus::profile("threads=caller")]] OWN_FRAME void handle() { inside(); }

template <class Work>
void on_worker(Work work) {
  std::thread([&] {
    pthread_setname_np(pthread_self(), "worker");
    mask_all_signals(SIG_BLOCK);
    work();
  }).join();
}

[[nexus::profile]] OWN_FRAME void delegate() {
  on_worker([] { tell("in_pool", pool_work()); });
}

int main() {
  delegate();
  on_worker([] {
    handle();
    double in_handle = 0;
    repeat_for(1000, [&] {
      const double start = thread_ms();
      handle();
      in_handle += thread_ms() - start;
      between();
    });
    tell("in_handle", in_handle);
  });
  tell("in_all", process_ms());
}
