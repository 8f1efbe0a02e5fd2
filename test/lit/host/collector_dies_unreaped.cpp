// A dead collector is known for dead, also while nobody reaps it: one that was killed, one that ended as it started, and
// one that a child had joined.
// RUN: %{cxx} -O2 %s %{link}
// DEFINE: %{has_died} = 2> said && grep 'the collector has died' said && not grep 'not answered' said
// RUN: ./a.out killed %{has_died}
// RUN: ./a.out joined %{has_died}
// RUN: NEXUS_OPTIONS=collector=/bin/true ./a.out by_itself %{has_died}
#include <nexus/nexus.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <string_view>

#include "collector.h"

[[nexus::profile]] void work() { burn(1); }

// The parent ends as the child does, and reaps no other process.
static void go_on_in_a_child() {
  const pid_t child = fork();
  int status = 0;
  if (child != 0) _exit(waitpid(child, &status, 0) == child && status == 0 ? 0 : 1);
}

int main(int /*argc*/, char** argv) {
  const std::string_view how = argv[1];
  REQUIRE(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
  go_on_in_a_child();
  work();
  if (how == "joined") go_on_in_a_child();
  work();
  if (how != "by_itself") kill(collector_pid(), SIGKILL);
  usleep(100'000);
  REQUIRE(!nexus::flush());
}
