// Each signal that the program sends to a sampled thread arrives, with its own details, and no other does.
// RUN: %{cxx} -O2 %s %{link}
// RUN: for sampler in auto timer; do for how in kill queue descriptor waited; do \
// RUN:   NEXUS_OPTIONS="hz=20000 sampler=$sampler" ./a.out $how 23 > truth && %{judge} work.pb || exit; done; done
// RUN: NEXUS_OPTIONS='hz=20000 signal=USR1' ./a.out kill 10 > truth && %{judge} work.pb
// RUN: for how in kill descriptor; do ./a.out $how 60 all > truth && %{judge} work.pb || exit; done
// A real-time signal that the user has chosen is shared.
// RUN: for how in kill descriptor; do NEXUS_OPTIONS=signal=60 ./a.out $how 60 > truth && %{judge} work.pb || exit; done
// EXPECT: near(ms("receive"), cpu, 0.1)
#include <fcntl.h>

#include <atomic>
#include <csignal>
#include <string_view>
#include <thread>

#include "truth.h"

constexpr int kSignals = 4000;
std::atomic<int> received = 0;
std::atomic<int> strays = 0;
std::atomic<pid_t> receiver = 0;
std::string_view how;
int number = 0;
int ends[2];

void count(int signal, siginfo_t* info, void* /*context*/) {
  const int code = how == "kill" ? SI_TKILL : how == "descriptor" ? POLL_IN : SI_QUEUE;
  ++(signal == number && info->si_code == code ? received : strays);
}

OWN_FRAME void receive(const sigset_t& own) {
  const timespec now{};
  siginfo_t info;
  while (received < kSignals && strays == 0) {
    spin(20'000);
    if (how == "waited" && sigtimedwait(&own, &info, &now) > 0) count(info.si_signo, &info, nullptr);
  }
  burn(200);
}

[[nexus::profile("threads=caller")]] void work(const sigset_t& own) {
  receiver = gettid();
  const double start = thread_ms();
  receive(own);
  tell("cpu", thread_ms() - start);
}

void send(pthread_t thread) {
  char byte = 0;
  if (how == "kill") REQUIRE(pthread_kill(thread, number) == 0);
  if (how == "queue" || how == "waited") REQUIRE(pthread_sigqueue(thread, number, {}) == 0);
  if (how == "descriptor") REQUIRE(write(ends[1], &byte, 1) == 1 && read(ends[0], &byte, 1) == 1);
}

int main(int argc, char** argv) {
  how = argv[1];
  number = static_cast<int>(strtol(argv[2], nullptr, 10));
  sigset_t own;
  sigemptyset(&own);
  sigaddset(&own, number);
  struct sigaction action{};
  action.sa_sigaction = count;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  how == "waited" ? pthread_sigmask(SIG_BLOCK, &own, nullptr) : sigaction(number, &action, nullptr);
  for (int signal = 1; argc > 3 && signal <= SIGRTMAX; ++signal) sigaction(signal, &action, nullptr);

  std::thread thread(work, own);
  while (receiver == 0) usleep(1000);
  const f_owner_ex owner{F_OWNER_TID, receiver};
  REQUIRE(pipe(ends) == 0 && fcntl(ends[0], F_SETOWN_EX, &owner) == 0 &&
          fcntl(ends[0], F_SETSIG, number) == 0 && fcntl(ends[0], F_SETFL, O_ASYNC) == 0);
  for (int sent = 1; sent <= kSignals; ++sent) {
    send(thread.native_handle());
    for (const double start = wall_ms(); received < sent; usleep(20))
      REQUIRE(strays == 0 && wall_ms() - start < 20'000);
  }
  thread.join();
  REQUIRE(received == kSignals && strays == 0);
}
