// What probes and collectors have to say comes from `nexus run`, once, and they hold no stderr of the program's.
// RUN: g++ -std=c++20 -O2 -s %{includes} %s -o tool
// RUN: NEXUS_OPTIONS=unknown=1 nexus run -o all.pb bash -- -c 'for i in 1 2 3; do echo "$(./tool 2>&1)"; done' > captured 2> said
// RUN: test "$(echo $(cat captured))" = 'tool tool tool'
// RUN: test $(grep -c "ignoring 'unknown=1'" said) = 1 && test $(grep -c '^nexus: .*% is unnamed: .*tool has no symbols' said) = 1
// A child of fork whose stderr is a pipe is heard too, and the pipe ends when the child closes it.
// RUN: nexus run -o all.pb ./tool -- fork 2> said && grep '% is unnamed: .*tool has no symbols' said
// RUN: nexus run -o all.pb ./tool -- exec
#include <poll.h>
#include <sys/wait.h>

#include <string_view>

#include "truth.h"

static void compute() {
  for (volatile long i = 0; i < 50'000'000; i = i + 1) {
  }
}

static int close_stderr_and_wait() {
  close(STDERR_FILENO);
  char byte = 0;
  return static_cast<int>(read(STDIN_FILENO, &byte, 1));
}

int main(int argc, char** argv) {
  if (argc == 1) return compute(), fputs("tool\n", stderr) < 0 ? 1 : 0;
  const std::string_view how = argv[1];
  if (how == "wait") return close_stderr_and_wait();
  int errors[2];
  int input[2];
  REQUIRE(pipe(errors) == 0 && pipe(input) == 0);
  const int own_stderr = dup(STDERR_FILENO);
  dup2(errors[1], STDERR_FILENO);
  close(errors[1]);
  if (fork() == 0) {
    dup2(input[0], STDIN_FILENO);
    close(input[1]);
    if (how == "exec") execl(argv[0], argv[0], "wait", nullptr);
    compute();
    return close_stderr_and_wait();
  }
  dup2(own_stderr, STDERR_FILENO);
  pollfd end{errors[0], POLLIN, 0};
  REQUIRE(poll(&end, 1, 30'000) == 1 && end.revents == POLLHUP);
  close(input[1]);
  wait(nullptr);
}
