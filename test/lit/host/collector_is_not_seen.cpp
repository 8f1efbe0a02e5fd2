// RUN: %{cxx} -O2 %s %{link} && ./a.out plain && ./a.out reaper
// The collector holds no pipe of the program's: the reader sees its end while both still run.
// RUN: ./a.out pipe | { cat; touch pipe_ended; }
// Ctrl-C goes to the whole process group.
// RUN: rm work.pb && { %{await} setsid ./a.out interrupt; test $? = 130; } && %{judge} work.pb
// EXPECT: stat("calls") == 1 and near(ms(), 100, 0.15)
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <string_view>

#include "truth.h"

[[nexus::profile]] void work(std::string_view how) {
  burn(100);
  if (how == "interrupt") kill(0, SIGINT);
}

int main(int /*argc*/, char** argv) {
  const std::string_view how = argv[1];
  signal(SIGINT, SIG_DFL);
  signal(SIGCHLD, [](int) { _exit(91); });
  if (how == "reaper") REQUIRE(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
  if (how == "init") REQUIRE(getpid() == 1);
  int ends[2];
  REQUIRE(pipe(ends) == 0);

  work(how);
  REQUIRE(wait(nullptr) == -1 && errno == ECHILD);
  char byte = 0;
  REQUIRE(close(ends[1]) == 0 && read(ends[0], &byte, 1) == 0);
  if (how == "pipe") close(STDOUT_FILENO);
  for (int i = 0; how == "pipe" && access("pipe_ended", F_OK) != 0; ++i)
    REQUIRE(i < 3000 && usleep(10'000) == 0);
}
