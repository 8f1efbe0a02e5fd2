// A thread that takes the sampling signal with sigwait does not end the sampling of threads that come later.
// RUN: %{cxx} -O2 %s %{link}
// RUN: %if perf %{ NEXUS_OPTIONS=signal=URG ./a.out > truth && %{judge} work.pb %}
// EXPECT: near(ms("afterwards"), later, 0.15) and ms("handle_signals") > 0.6 * deaf and near(ms(), deaf + 50 + later, 0.1)
// Without perf events it cannot be sampled from outside.
// RUN: NEXUS_OPTIONS=signal=URG,sampler=timer ./a.out > truth && %{judge} work.pb UNSEEN
// UNSEEN: near(ms("afterwards"), later, 0.15) and near(ms("[unsampled]"), deaf, 0.1)
#include <csignal>
#include <thread>

#include "truth.h"

// While it waits, /proc shows its signals as unblocked.
void handle_signals() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  const timespec pause{0, 30'000'000};
  for (int i = 0; i < 40; ++i) {
    burn(10);
    while (sigtimedwait(&all, nullptr, &pause) > 0) {
    }
  }
  tell("deaf", thread_ms());
}

OWN_FRAME void afterwards() { tell("later", burn(600)); }

[[nexus::profile]] void work() {
  std::thread(handle_signals).join();
  burn(50);
  std::thread(afterwards).join();
}

int main() { work(); }
