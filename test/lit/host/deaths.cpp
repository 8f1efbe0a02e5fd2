// The program dies as it would without Nexus, and its file is complete, with the call that was open.
// RUN: %{cxx} -O2 %s %{link} && clang++ -O2 -w %{includes} %s -o plain && ulimit -c 0 && ulimit -s 1024
// RUN: for how in abort segv overflow term _exit kill exec; do rm -f work.pb; \
// RUN:   %{await} ./plain $how > truth; expected=$?; \
// RUN:   NEXUS_OPTIONS=flush_interval=1h %{await} ./a.out $how > truth; \
// RUN:   test $? = $expected && %{judge} work.pb || exit; done
// EXPECT: stat("calls") == 2 and near(ms("last_words < work < main"), cpu, 0.15) and stat("max_ns") > 100e6
// RUN: test "$(ls -A | tr '\n' ' ')" = 'a.out plain truth work.pb '
#include <csignal>
#include <string_view>

#include "truth.h"

OWN_FRAME void last_words() { tell("cpu", burn(100)); }

OWN_FRAME void overflow(long depth) {
  if (depth >= 0) overflow(depth + 1);
  asm volatile("");
}

[[nexus::profile]] OWN_FRAME void work(std::string_view how) {
  if (how.empty()) return;
  last_words();
  if (how == "abort") abort();
  if (how == "segv") *static_cast<volatile int*>(nullptr) = 1;
  if (how == "overflow") overflow(0);
  if (how == "term") raise(SIGTERM);
  if (how == "_exit") _exit(3);
  if (how == "kill") raise(SIGKILL);
  execl("/bin/false", "false", nullptr);
}

int main(int /*argc*/, char** argv) {
  work("");
  work(argv[1]);
}
