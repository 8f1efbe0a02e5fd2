// A program that GCC has built without frame pointers, and that knows nothing of Nexus. Its threads come before and after
// the attach, and it checks that it sees nothing of that.
// REQUIRES: perf
// RUN: g++ -std=c++20 -O2 -g -fomit-frame-pointer %{includes} %s -pthread
// RUN: %{attached} -- ./a.out && %{judge} attached.pb && grep -q 'wrote attached.pb' errors
// RUN: nexus top --threads --from 1ms attached.pb | grep 'ms .* new  *spin'
// RUN: %{as_nobody} attached.py -- ./a.out && %{judge} attached.pb
// EXPECT: near(ms(), cpu, 0.03) and ms("[incomplete]") < 0.01 * ms()
// EXPECT: near(ms("in_old_thread", "*", thread="old"), old, 0.1) and near(ms("in_new_thread", thread="new"), new, 0.1)
// EXPECT: near(ms("with_large_frame < main"), large, 0.1)
// EXPECT: near(ms("in_kernel") + ms("[kernel] < [unsampled]"), kernel, 0.2)
// EXPECT: not any("function" in each.labels or "scope" in each.labels for each in samples)
//
// RUN: rm attached.pb && %{attached} --kill -- ./a.out && test ! -e attached.pb
#include <fcntl.h>
#include <pthread.h>

#include <csignal>
#include <cstring>
#include <fstream>
#include <iostream>
#include <semaphore>
#include <string>
#include <thread>

#include "truth.h"

OWN_FRAME double in_old_thread() { return burn(250); }
OWN_FRAME double in_new_thread() { return burn(251); }

OWN_FRAME double with_large_frame() {
  char buffer[20'000];
  std::memset(buffer, 1, sizeof buffer);
  asm volatile("" : : "r"(buffer) : "memory");
  return burn(200);
}

OWN_FRAME double in_kernel(int zeros) {
  static char buffer[1 << 20];
  // Reading the clock is a system call too, and must be a small part of the time.
  return repeat_for(300, [&] {
    for (int i = 0; i < 16; ++i) REQUIRE(read(zeros, buffer, sizeof buffer) > 0);
  });
}

// What a tracer, a signal or a new descriptor would change.
std::string own_state() {
  std::string state;
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("TracerPid") || (line.starts_with("Sig") && !line.starts_with("SigQ")))
      state += line;
  }
  for (int descriptor = 0; descriptor < 64; ++descriptor) state += std::to_string(fcntl(descriptor, F_GETFD));
  return state;
}

void pause_at(const char* line) {
  std::cout << line << '\n' << std::flush;
  std::cin.get();
}

int main() {
  for (int signal = 1; signal <= SIGRTMAX; ++signal) std::signal(signal, [](int) { _exit(91); });
  const int zeros = open("/dev/zero", O_RDONLY);
  double old_ms = 0;
  double new_ms = 0;
  std::binary_semaphore may_start(0);
  std::thread old_thread([&] {
    pthread_setname_np(pthread_self(), "old");
    may_start.acquire();
    old_ms = in_old_thread();
  });
  const std::string before = own_state();

  pause_at("ready");
  may_start.release();
  REQUIRE(usleep(100'000) == 0);
  old_thread.join();
  std::thread([&] {
    pthread_setname_np(pthread_self(), "new");
    new_ms = in_new_thread();
  }).join();
  const double large_ms = with_large_frame();
  const double kernel_ms = in_kernel(zeros);
  REQUIRE(own_state() == before);
  pause_at("done");

  tell("old", old_ms);
  tell("new", new_ms);
  tell("large", large_ms);
  tell("kernel", kernel_ms);
}
