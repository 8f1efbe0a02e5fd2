// Whatever a program does with its signals after the first call, it meets none of Nexus's, and sampling goes on.
// RUN: %{cxx} -O2 %s %{link}
// RUN: for sampler in auto timer; do for how in handles waits cancels; do \
// RUN:   NEXUS_OPTIONS=sampler=$sampler ./a.out $how > truth && %{judge} work.pb || exit; done; done
// RUN: ./a.out raw > truth && %{judge} work.pb
// RUN: (ulimit -i 200 && ./a.out fills > truth) && %{judge} work.pb
// EXPECT: near(ms("afterwards"), later, 0.15)
// The default action of SIGIO stays, though a handler stands in for it.
// RUN: ./a.out dies; test $? = 157
#include <poll.h>
#include <pthread.h>
#include <sys/signalfd.h>

#include <cerrno>
#include <csignal>
#include <cstdint>
#include <string_view>

#include "truth.h"

void give_up(int signal) { _exit(100 + signal); }

void handle_all() {
  struct sigaction action{};
  action.sa_handler = give_up;
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction old{};
    REQUIRE(sigaction(number, &action, &old) != 0 || old.sa_handler == SIG_DFL || old.sa_handler == SIG_IGN);
  }
}

// It gives the kernel the action of SIGUSR1, with libc's restorer, for every signal.
void handle_all_behind_libc() {
  signal(SIGUSR1, give_up);
  uint64_t action[4] = {};
  REQUIRE(syscall(SYS_rt_sigaction, SIGUSR1, nullptr, action, 8) == 0);
  for (int number = 1; number < NSIG; ++number) syscall(SYS_rt_sigaction, number, action, nullptr, 8);
}

void wait_for_all() {
  sigset_t all;
  sigset_t none;
  sigfillset(&all);
  sigemptyset(&none);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  pollfd signals{signalfd(-1, &all, 0), POLLIN, 0};
  const timespec moment{0, 100'000};
  for (int i = 0; i < 10; ++i) {
    burn(5);
    REQUIRE(poll(&signals, 1, 0) == 0);
    REQUIRE(sigtimedwait(&all, nullptr, &moment) == -1 && errno == EAGAIN);
    burn(5);
    REQUIRE(ppoll(nullptr, 0, &moment, &none) == 0);
  }
}

// glibc uses the sampling signal for this, and sets its own handler the first time.
void cancel_threads() {
  for (int i = 0; i < 3; ++i) {
    static bool was_cleaned = false;
    was_cleaned = false;
    pthread_t thread{};
    const auto sleep = [](void*) -> void* {
      const struct Cleaner {
        ~Cleaner() { was_cleaned = true; }
      } cleaner;
      for (;;) pause();
    };
    REQUIRE(pthread_create(&thread, nullptr, sleep, nullptr) == 0);
    usleep(10'000);
    void* result = nullptr;
    REQUIRE(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
    REQUIRE(result == PTHREAD_CANCELED && was_cleaned);
  }
}

// While the queue is full, the kernel sends SIGIO for each sample of a perf event.
void fill_the_queue() {
  sigset_t own;
  sigemptyset(&own);
  sigaddset(&own, SIGRTMIN);
  pthread_sigmask(SIG_BLOCK, &own, nullptr);
  while (sigqueue(getpid(), SIGRTMIN, {}) == 0) {
  }
  burn(10);
  const timespec now{};
  while (sigtimedwait(&own, nullptr, &now) > 0) {
  }
}

OWN_FRAME void afterwards() { tell("later", burn(250)); }

[[nexus::profile]] void work(std::string_view how) {
  burn(20);
  if (how == "handles") handle_all();
  if (how == "raw") handle_all_behind_libc();
  if (how == "waits") wait_for_all();
  if (how == "cancels") cancel_threads();
  if (how == "fills") fill_the_queue();
  if (how == "dies") raise(SIGIO);
  afterwards();
}

int main(int /*argc*/, char** argv) { work(argv[1]); }
