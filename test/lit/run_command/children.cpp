// What the children of a whole program do is sampled, even with all signals blocked that libc lets them block.
// RUN: g++ -O2 %{includes} %s -o parent
// RUN: for sampler in auto timer; do export NEXUS_OPTIONS=sampler=$sampler; \
// RUN:   nexus run -o out.pb ./parent -- thread > truth 2> log && %{judge} out.pb && not grep 'not in the profile' log && \
// RUN:   nexus run -o out.pb ./parent -- blocked > truth && %{judge} out.pb || exit; done
// EXPECT: near(ms("serve"), cpu, 0.05) and share("[unsampled]") < 0.05
// RUN: nexus run -o out.pb ./parent -- many 2>&1 | FileCheck %s
// CHECK: {{^ *151 .* main$}}
// CHECK: % of the program's CPU time is not in the profile; brief children of fork
// RUN: nexus run -o out.pb ./parent -- pipe
#include <poll.h>
#include <sys/wait.h>

#include <csignal>
#include <string_view>
#include <thread>

#include "truth.h"

OWN_FRAME void serve() { tell("cpu", burn(400)); }

template <class Work>
void in_child(Work work) {
  if (fork() == 0) {
    work();
    _exit(0);
  }
  wait(nullptr);
}

void serve_with_signals_blocked() {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, nullptr);
  serve();
  exit(0);
}

// The child's collector must not keep a pipe open that the child has closed.
void await_end_of_childs_stderr() {
  int ends[2];
  REQUIRE(pipe(ends) == 0 && dup2(ends[1], 2) == 2 && close(ends[1]) == 0);
  const pid_t child = fork();
  dup2(1, 2);
  if (child == 0) pause();
  pollfd end{ends[0], POLLIN, 0};
  const bool has_ended = poll(&end, 1, 20'000) == 1;
  kill(child, SIGKILL);
  REQUIRE(has_ended);
}

int main(int /*argc*/, char** argv) {
  const std::string_view kind = argv[1];
  if (kind == "thread") in_child([] { std::thread(serve).join(); });
  if (kind == "pipe") await_end_of_childs_stderr();
  if (kind == "blocked") in_child(serve_with_signals_blocked);
  for (int i = 0; kind == "many" && i < 150; ++i) in_child([] { burn(3); });
}
