// A holder that sleeps and one that computes each get the time that was waited for them. Neither calls Nexus.
// RUN: %{cxx} -O2 %s %{link}
// RUN: %{unprivileged} ./a.out > truth && %{judge} handle.pb
// RUN: NEXUS_OPTIONS=sampler=timer ./a.out > truth && %{judge} handle.pb
// EXPECT: near(ms("save < saver", "[held by]", "handle", lock="sessions", holder="saver"), for_saver, 0.1)
// EXPECT: near(ms("compact < compactor", "[held by]", "handle", lock="sessions", holder="compactor"), for_compactor, 0.1)
// EXPECT: ms("*nanosleep", "save") > 0.8 * for_saver and ms("compact", "*nanosleep") == 0
// EXPECT: near(ms(), stat("total_ns") / 1e6, 0.05) and ms("[held by]", state="running") == 0
// EXPECT: ms("[deadlock]") == 0 and ms("[incomplete]") < 0.02 * ms() and ms("idle") == 0
//
// RUN: nexus top handle.pb | FileCheck %s
// CHECK: waited share kind waited for most of it
// CHECK-NEXT: ms {{.*}}% lock sessions held by {{saver in save|compactor in compact}} (
//
// Without the option a wait ends in the lock's function.
// RUN: NEXUS_OPTIONS='locks=off clock=wall' ./a.out > truth && %{judge} handle.pb OFF
// OFF: ms("*mutex_lock*") > 0.8 * ms() and ms("[held by]") == 0 and ms(lock="sessions") == 0
//
// RUN: g++ -std=c++20 -O2 -Wno-attributes %{includes} %s -pthread -o plain
// RUN: nexus run --locks -o whole.pb ./plain > truth && %{judge} whole.pb WHOLE
// WHOLE: near(ms("save", "[held by]", "handle"), for_saver, 0.1) and near(ms("compact", "[held by]", "handle"), for_compactor, 0.1)
#include <pthread.h>

#include <mutex>
#include <semaphore>
#include <thread>

#include "truth.h"

constexpr int kTurns = 4;
std::mutex sessions;
std::binary_semaphore savers_turn(0);
std::binary_semaphore compactors_turn(0);
std::binary_semaphore is_held(0);
double released_at;

OWN_FRAME void save() {
  const std::scoped_lock lock(sessions);
  is_held.release();
  usleep(70'000);
  released_at = wall_ms();
}

OWN_FRAME void compact() {
  const std::scoped_lock lock(sessions);
  is_held.release();
  for (const double start = wall_ms(); wall_ms() - start < 110;) spin(100'000);
  released_at = wall_ms();
}

OWN_FRAME void idle(std::binary_semaphore& turn) { turn.acquire(); }

OWN_FRAME void saver() {
  pthread_setname_np(pthread_self(), "saver");
  for (int turn = 0; turn < kTurns; ++turn) idle(savers_turn), save();
}

OWN_FRAME void compactor() {
  pthread_setname_np(pthread_self(), "compactor");
  for (int turn = 0; turn < kTurns; ++turn) idle(compactors_turn), compact();
}

[[nexus::profile("locks=on")]] OWN_FRAME double handle() {
  const double start = wall_ms();
  const std::scoped_lock lock(sessions);
  return released_at - start;
}

double wait_for(std::binary_semaphore& turn) {
  turn.release();
  is_held.acquire();
  return handle();
}

int main() {
  const std::jthread holders[] = {std::jthread(saver), std::jthread(compactor)};
  handle();
  double for_saver = 0;
  double for_compactor = 0;
  for (int turn = 0; turn < kTurns; ++turn) {
    for_saver += wait_for(savers_turn);
    for_compactor += wait_for(compactors_turn);
  }
  tell("for_saver", for_saver);
  tell("for_compactor", for_compactor);
}
