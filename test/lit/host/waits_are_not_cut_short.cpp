// RUN: %{cxx} -O2 %s %{link}
// RUN: NEXUS_OPTIONS='hz=10000' ./a.out && %{judge} work.pb
// RUN: NEXUS_OPTIONS='hz=10000 clock=wall threads=all' ./a.out && %{judge} work.pb
// RUN: NEXUS_OPTIONS='hz=10000' %{unprivileged} ./a.out && %{judge} work.pb
// RUN: NEXUS_OPTIONS='hz=10000 clock=wall threads=all' %{unprivileged} ./a.out && %{judge} work.pb
// RUN: NEXUS_OPTIONS='sampler=timer' ./a.out && %{judge} work.pb
// EXPECT: count() > 10
#include <poll.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#include <cerrno>
#include <thread>

#include "truth.h"

// Each wait follows a little work, so that signals keep falling due just as it begins.
void wait_in_every_way() {
  const int events = epoll_create1(0);
  int ends[2];
  REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
  // With a timeout, read is not restarted after a handler.
  const timeval timeout{0, 1000};
  REQUIRE(setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout) == 0);
  for (int i = 0; i < 2000; ++i) {
    spin(50'000 + (i * 37));
    const double start = wall_ms();
    const timespec moment{0, 20'000};
    epoll_event event{};
    char byte = 0;
    if (i % 20 == 0) {
      REQUIRE(poll(nullptr, 0, 1) == 0 && wall_ms() - start >= 1);
    } else if (i % 20 == 1) {
      REQUIRE(epoll_wait(events, &event, 1, 1) == 0 && wall_ms() - start >= 1);
    } else if (i % 100 == 2) {
      REQUIRE(read(ends[0], &byte, 1) == -1 && errno == EAGAIN);
    } else {
      REQUIRE(nanosleep(&moment, nullptr) == 0 && wall_ms() - start >= 0.02);
    }
  }
}

[[nexus::profile]] void work() {
  const std::jthread beside(wait_in_every_way);
  wait_in_every_way();
}

int main() { work(); }
