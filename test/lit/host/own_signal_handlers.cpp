// REQUIRES: gperftools
// RUN: %{cxx} -O2 %s %{link} -lprofiler
// A handler gets the program's own signals, and only those.
// RUN: ./a.out before && %{judge} work.pb
// RUN: ./a.out alternate && %{judge} work.pb
// RUN: ./a.out prof && %{judge} work.pb
// RUN: ./a.out gperftools 2>&1 | grep -E 'PROFILE: interrupts/evictions/bytes = [1-9]' && %{judge} work.pb
// RUN: ./a.out after && %{judge} work.pb
// RUN: NEXUS_OPTIONS=sampler=timer ./a.out blocked && %{judge} work.pb
// RUN: NEXUS_OPTIONS=signal=URG ./a.out before && %{judge} work.pb
// EXPECT: near(ms("spins"), 500, 0.1)
//
// A signal that the user has chosen is the program's if that blocks or takes it.
// RUN: NEXUS_OPTIONS='signal=URG sampler=timer' ./a.out blocked 2>&1 | FileCheck %s --check-prefix=BLOCKS && %{judge} work.pb DEAF
// BLOCKS: % is [unsampled]: some threads block signal 23
// RUN: NEXUS_OPTIONS='signal=URG sampler=timer' ./a.out after 2>&1 | FileCheck %s --check-prefix=TAKEN && %{judge} work.pb DEAF
// TAKEN: % is [unsampled]: signal 23 does not reach Nexus
// DEAF: near(ms("[unsampled]"), 500, 0.2) and ms("spins") < 10
// RUN: NEXUS_OPTIONS=signal=RTMIN+3 ./a.out after && %{judge} work.pb
#include <gperftools/profiler.h>
#include <sys/time.h>

#include <csignal>
#include <string_view>
#include <thread>

#include "truth.h"

volatile sig_atomic_t received = 0;
void count(int /*signal*/) { received = received + 1; }

void handle_on_alternate_stack() {
  static char memory[1 << 16];
  const stack_t stack{memory, 0, sizeof memory};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_flags = SA_ONSTACK;
  action.sa_handler = [](int signal) {
    const auto* here = static_cast<char*>(__builtin_frame_address(0));
    if (here > memory && here < std::end(memory)) count(signal);
  };
  sigaction(SIGURG, &action, nullptr);
}

OWN_FRAME void spins() { burn(500); }

void with_signals_blocked() {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  std::thread worker(spins);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  worker.join();
}

[[nexus::profile]] void work(std::string_view how) {
  if (how == "blocked") return with_signals_blocked();
  if (how == "after") signal(SIGURG, count);
  spins();
  if (how != "before" && how != "after" && how != "alternate") return;
  const int earlier = how == "after" ? received : 0;
  raise(SIGURG);
  kill(getpid(), SIGURG);
  REQUIRE(received == earlier + 2);
}

int main(int /*argc*/, char** argv) {
  const std::string_view how = argv[1];
  if (how == "before") signal(SIGURG, count);
  if (how == "alternate") handle_on_alternate_stack();
  if (how == "gperftools") REQUIRE(ProfilerStart("theirs.prof"));
  if (how == "prof") {
    signal(SIGPROF, count);
    const itimerval often{{0, 10'000}, {0, 10'000}};
    setitimer(ITIMER_PROF, &often, nullptr);
  }
  work(how);
  if (how == "prof") REQUIRE(received > 10);
  if (how == "gperftools") ProfilerStop();
}
