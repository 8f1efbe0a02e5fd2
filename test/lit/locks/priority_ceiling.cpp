// A mutex that protects a priority shows its holder, and its deadlock.
// REQUIRES: real-time
// RUN: %{cxx} -O2 %s %{link} && chrt -f 1 ./a.out 2> errors && %{judge} take.pb && FileCheck %s < errors
// EXPECT: ms("[deadlock] < *", "take", lock="brake") > 100 and ms("[deadlock]", lock="wheel") > 100
// CHECK: nexus: deadlock: {{.*}} waits for {{brake|wheel}}, held by
#include <pthread.h>

#include <latch>
#include <thread>

#include "truth.h"

pthread_mutex_t brake;
pthread_mutex_t wheel;
std::latch both_hold(2);

[[nexus::profile("locks=on")]] OWN_FRAME void take(pthread_mutex_t* held, pthread_mutex_t* wanted) {
  REQUIRE(pthread_mutex_lock(held) == 0);
  both_hold.arrive_and_wait();
  pthread_mutex_lock(wanted);
}

int main() {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_PROTECT);
  pthread_mutexattr_setprioceiling(&attributes, 2);
  REQUIRE(pthread_mutex_init(&brake, &attributes) == 0 && pthread_mutex_init(&wheel, &attributes) == 0);
  std::thread(take, &brake, &wheel).detach();
  std::thread(take, &wheel, &brake).detach();
  sleep(1);
}
