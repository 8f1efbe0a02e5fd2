// A deadlock is named while it hangs and after SIGKILL. Only a bystander and one of its threads are in a profiled call.
// RUN: %{cxx} -O2 %s %{link}
// RUN: { NEXUS_OPTIONS=flush_interval=100ms %{await} ./a.out 2> errors; test $? = 137; }
// RUN: %{judge} hanging.pb && %{judge} transfer.pb && FileCheck %s < errors
// EXPECT: ms("[deadlock] < *", "take < third", "take < second", "transfer < first", lock="b", holder="second") > 100
// EXPECT: ms("[deadlock]", "transfer < bystander", lock="b", holder="second") > 100
// EXPECT: all(each.stack.count("[held by]") == {"first": 2, "bystander": 3}[each.labels["thread"]] for each in select("[deadlock]"))
// CHECK: nexus: deadlock: first (thread [[#]]) waits for b, held by second (thread [[#]]), which waits for c, held by third (thread [[#]]), which waits for a, held by first (thread [[#]])
// CHECK-NOT: deadlock
//
// RUN: nexus top transfer.pb | FileCheck %s --check-prefix=TOP
// TOP: lock b held by second in take ({{.*}}%) deadlock
#include <pthread.h>

#include <csignal>
#include <latch>
#include <mutex>
#include <thread>

#include "truth.h"

std::mutex a;
std::mutex b;
std::mutex c;
std::mutex own;
std::latch all_hold(4);

OWN_FRAME void take(const char* name, std::mutex& held, std::mutex& wanted) {
  pthread_setname_np(pthread_self(), name);
  held.lock();
  all_hold.arrive_and_wait();
  wanted.lock();
}

[[nexus::profile("locks=on")]] OWN_FRAME void transfer(const char* name, std::mutex& held,
                                                       std::mutex& wanted) {
  take(name, held, wanted);
}

OWN_FRAME void first() { transfer("first", a, b); }
OWN_FRAME void second() { take("second", b, c); }
OWN_FRAME void third() { take("third", c, a); }
OWN_FRAME void bystander() { transfer("bystander", own, b); }

int main() {
  const std::jthread threads[] = {std::jthread(first), std::jthread(second), std::jthread(third),
                                  std::jthread(bystander)};
  all_hold.wait();
  // The file is copied once it shows both waits.
  REQUIRE(
      system("for try in $(seq 100); do sleep 0.3; cp transfer.pb hanging.pb && grep -q deadlock errors && "
             "test $(nexus convert hanging.pb -o hanging.folded && grep -c 'deadlock. [0-9][0-9][0-9]' "
             "hanging.folded) = 2 && "
             "exit; done; false") == 0);
  raise(SIGKILL);
}
