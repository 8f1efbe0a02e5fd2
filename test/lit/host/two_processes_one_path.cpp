// The second of two live processes puts its id before the ending. Once the first is gone the path is free again.
// RUN: %{cxx} -O2 %s %{link} && export NEXUS_OPTIONS=trace_file=trace.json && ./a.out first > pid
// RUN: %{calls} out.pb.gz | grep -x '2 work' && %{calls} out.$(cat pid).pb.gz | grep -x '1 work'
// RUN: test -s trace.json && test -s trace.$(cat pid).json
// RUN: rm out.* && ./a.out > pid && test "$(ls out.*)" = out.pb.gz
#include <spawn.h>
#include <sys/wait.h>

#include "truth.h"

[[nexus::profile("out.pb.gz")]] [[nexus::trace]] void work() {}

int main(int argc, char** argv) {
  work();
  if (argc == 1) return printf("%d", getpid()) < 0 ? 1 : 0;
  char* arguments[] = {argv[0], nullptr};
  pid_t second = 0;
  REQUIRE(posix_spawn(&second, argv[0], nullptr, nullptr, arguments, environ) == 0 &&
          wait(nullptr) == second);
  work();
}
