// The sampling signal ends a process by default. A child that resets every signal, as before an exec, must live on.
// RUN: %{cxx} -O2 %s %{link} && ./a.out && nexus run --whole -o whole.pb ./a.out
// RUN: ./a.out raw && nexus run --whole -o whole.pb ./a.out -- raw && %{judge} whole.pb
// EXPECT: ms("spawn") > 50
// RUN: NEXUS_OPTIONS=signal=RTMIN ./a.out && NEXUS_OPTIONS=signal=RTMIN nexus run --whole -o whole.pb ./a.out
#include <sys/wait.h>

#include <csignal>
#include <cstdint>

#include "truth.h"

[[nexus::profile]] OWN_FRAME void spawn(bool is_raw) {
  if (fork() == 0) {
    const uint64_t by_default[4] = {};
    for (int number = 1; number < NSIG; ++number)
      is_raw ? (void)syscall(SYS_rt_sigaction, number, by_default, nullptr, 8)
             : (void)signal(number, SIG_DFL);
    burn(60);
    _exit(0);
  }
  int status = 1;
  REQUIRE(wait(&status) > 0 && status == 0);
}

int main(int argc, char** /*argv*/) {
  signal(SIGURG, [](int) {});
  spawn(argc > 1);
}
