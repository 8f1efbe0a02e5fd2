// A thread that has computed for a while takes fewer ticks, and is asked less often for its name. What it does next is
// still billed rightly.
// RUN: %{cxx} -O2 %s %{link} && ./a.out > truth && %{judge} work.pb
// EXPECT: near(ms("in_the_kernel"), kernel, 0.2) and near(ms("in_user_code"), user, 0.1)
// EXPECT: near(ms(thread="renamed"), kernel, 0.2)
#include <fcntl.h>
#include <pthread.h>

#include "truth.h"

OWN_FRAME void in_user_code() {
  for (long i = 0; i < 1'500'000'000; ++i) asm volatile("");
}

OWN_FRAME void in_the_kernel() {
  static char buffer[1 << 16];
  const int noise = open("/dev/urandom", O_RDONLY);
  repeat_for(400, [&] { REQUIRE(read(noise, buffer, sizeof buffer) > 0); });
}

[[nexus::profile]] void work() {
  const double start = thread_ms();
  in_user_code();
  const double middle = thread_ms();
  pthread_setname_np(pthread_self(), "renamed");
  in_the_kernel();
  tell("user", middle - start);
  tell("kernel", thread_ms() - middle);
}

int main() { work(); }
