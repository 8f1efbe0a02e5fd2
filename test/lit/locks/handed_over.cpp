// A mutex that another thread unlocks has no holder and is in no deadlock, whatever was written or said before that showed.
// RUN: %{cxx} -O2 %s %{link}
// RUN: NEXUS_OPTIONS=flush_interval=100ms %{unprivileged} ./a.out 2> errors && %{judge} pass.pb && FileCheck %s --implicit-check-not=deadlock < errors
// RUN: NEXUS_OPTIONS='flush_interval=100ms sampler=timer slower_than=50ms' ./a.out 2> errors && %{judge} pass.pb
// RUN: nexus convert pass.pb -o pass.folded && not grep deadlock pass.folded
// EXPECT: all(ms(lock=name) > 200 and ms("[held by]", lock=name) == 0 for name in ["brief", "lasting", "dozing", "left", "north", "south"])
// EXPECT: not any("holder" in each.labels for each in samples if each.labels.get("lock") != "table")
// EXPECT: not any("[deadlock]" in each.stack for each in samples) and near(ms(), stat("total_ns") / 1e6, 0.05)
// EXPECT: ms("[held by]", lock="table", holder="reader") > 200 and all(each.stack.count("[held by]") <= 1 for each in samples)
// CHECK-DAG: nexus: deadlock: {{.*}} waits for {{north|south}}
// CHECK-DAG: nexus: this deadlock is withdrawn, {{.*}} waits for {{north|south}}
// CHECK-DAG: nexus: deadlock: {{.*}} waits for lasting, {{.*}} unless another thread unlocks it
// CHECK-DAG: nexus: this deadlock is withdrawn, {{.*}} waits for lasting
#include <pthread.h>

#include <latch>
#include <thread>

#include "truth.h"

pthread_mutex_t brief, lasting, dozing, left, north, south, table;

[[nexus::profile("locks=on")]] OWN_FRAME void pass(pthread_mutex_t* gate) {
  pthread_mutex_lock(gate);
  pthread_mutex_unlock(gate);
}

void open_after(int ms, pthread_mutex_t* gate) {
  usleep(ms * 1000);
  pthread_mutex_unlock(gate);
}

// The thread that closes the gate waits at it, and so does a third.
void wait_at_own(pthread_mutex_t* gate, int ms) {
  pthread_mutex_lock(gate);
  const std::jthread third(pass, gate);
  const std::jthread opener(open_after, ms, gate);
  pass(gate);
}

// The thread that closes the gate sleeps on. One of its waiters truly holds another mutex.
void doze() {
  pthread_mutex_lock(&dozing);
  const std::jthread reader([&] {
    pthread_setname_np(pthread_self(), "reader");
    pthread_mutex_lock(&table);
    const std::jthread behind(pass, &table);
    pass(&dozing);
    pthread_mutex_unlock(&table);
  });
  const std::jthread opener(open_after, 700, &dozing);
  usleep(1'200'000);
}

// It ends while another waits.
void leave() {
  std::jthread waiter;
  std::thread([&] {
    pthread_mutex_lock(&left);
    waiter = std::jthread(pass, &left);
    usleep(500'000);
  }).join();
  open_after(300, &left);
}

void wait_in_a_circle() {
  std::latch both_closed(2);
  const auto close_and_pass = [&](pthread_mutex_t* closed, pthread_mutex_t* awaited) {
    pthread_mutex_lock(closed);
    both_closed.arrive_and_wait();
    pass(awaited);
  };
  const std::jthread one(close_and_pass, &north, &south);
  const std::jthread other(close_and_pass, &south, &north);
  open_after(700, &north);
  open_after(0, &south);
}

int main() {
  pass(&table);
  const std::jthread threads[] = {std::jthread(wait_at_own, &brief, 400), std::jthread(doze),
                                  std::jthread(leave), std::jthread(wait_in_a_circle)};
  wait_at_own(&lasting, 1800);
}
