// Time in which no signal gets through is in the total once, and sampling goes on afterwards.
// RUN: %{cxx} -O2 %s %{link}
// With perf events, a thread that blocks the signal is sampled from outside.
// RUN: %if perf %{ ./a.out user > truth && %{judge} work.pb %}
// RUN: %if perf-in-kernel %{ ./a.out kernel > truth && %{judge} work.pb %}
// EXPECT: near(ms(), total, 0.1) and near(ms("afterwards"), 300, 0.1) and ms("with_signals_blocked") > 0.6 * 400
// RUN: for how in user kernel; do NEXUS_OPTIONS=sampler=timer ./a.out $how > truth && %{judge} work.pb UNSEEN || exit; done
// RUN: ./a.out destructor > truth && %{judge} work.pb UNSEEN
// UNSEEN: near(ms(), total, 0.1) and near(ms("afterwards"), 300, 0.1) and near(ms("[unsampled]"), 400, 0.1)
// A real-time signal that is blocked must not pile up.
// RUN: (ulimit -i 300 && NEXUS_OPTIONS=signal=RTMIN ./a.out user > truth)
#include <fcntl.h>

#include <csignal>
#include <string_view>
#include <thread>

#include "deaf.h"

OWN_FRAME void afterwards() { burn(300); }

void with_signals_blocked(bool in_kernel) {
  static char buffer[1 << 20];
  const int zeros = open("/dev/zero", O_RDONLY);
  mask_all_signals(SIG_BLOCK);
  in_kernel ? repeat_for(400, [&] { REQUIRE(read(zeros, buffer, sizeof buffer) > 0); }) : burn(400);
  mask_all_signals(SIG_UNBLOCK);
}

// In its third round, this destructor runs after Nexus's own has let go of the thread.
void end_slowly() {
  static pthread_key_t key{};
  static int rounds = 0;
  pthread_key_create(
      &key, [](void* value) { ++rounds < 3 ? (void)pthread_setspecific(key, value) : (void)burn(400); });
  pthread_setspecific(key, &key);
  burn(300);
}

[[nexus::profile]] void work(std::string_view how) {
  const double start = process_ms();
  how == "destructor" ? std::thread(end_slowly).join() : with_signals_blocked(how == "kernel");
  afterwards();
  tell("total", process_ms() - start);
}

int main(int /*argc*/, char** argv) { work(argv[1]); }
