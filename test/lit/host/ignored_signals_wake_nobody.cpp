// The kernel keeps an ignored signal whose first target blocks it, and wakes another thread for it. A sample that
// blocked every signal would so cut that thread's wait short.
// RUN: %{cxx} -O2 %s %{link} && NEXUS_OPTIONS=hz=20000 ./a.out && %{judge} work.pb
// EXPECT: count() > 100
#include <sys/epoll.h>
#include <sys/wait.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "truth.h"

std::atomic<bool> is_done = false;

void wait_on() {
  const int events = epoll_create1(0);
  for (epoll_event event{}; !is_done;) REQUIRE(epoll_wait(events, &event, 1, 50) == 0);
}

[[nexus::profile]] void work(pid_t sender) {
  signal(SIGHUP, [](int) {});
  signal(SIGHUP, SIG_IGN);
  const std::jthread waiter(wait_on);
  usleep(20'000);
  kill(sender, SIGCONT);
  burn(500);
  kill(sender, SIGKILL);
  waitpid(sender, nullptr, 0);
  is_done = true;
}

int main() {
  const pid_t parent = getpid();
  const pid_t sender = fork();
  if (sender == 0) {
    raise(SIGSTOP);
    while (kill(parent, SIGCHLD) == 0 && kill(parent, SIGHUP) == 0) usleep(20);
    _exit(0);
  }
  waitpid(sender, nullptr, WUNTRACED);
  work(sender);
}
