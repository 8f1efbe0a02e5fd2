// A run replaces the files of an earlier run, and no others.
// RUN: %{cxx} -O2 %s %{link} && export NEXUS_OPTIONS='quiet trace_file=trace.txt'
// DEFINE: %{has_calls} = bash %S/Inputs/count_calls.sh
// Runs that start together.
// RUN: %{await} ./a.out together && %{has_calls} 16 16
// The other has ended before this one's first call, and had written its file long before its end.
// RUN: %{await} ./a.out late && %{has_calls} 2 2
// Runs that follow at once, whatever the end of the one before, and one that a shell execs as its last command.
// RUN: %{await} ./a.out in_a_row && %{has_calls} 1 1
// RUN: %{await} bash -c './a.out once; exec ./a.out once' && %{has_calls} 1 1
// A program that has run a command, and then execs itself twice.
// RUN: %{await} ./a.out exec exec once && %{has_calls} 3 3
// So does a child of fork, whose name has its id already.
// RUN: %{await} ./a.out fork exec once && %{has_calls} 3 3
// A date from a wrong clock protects nothing.
// RUN: ./a.out once && touch -d tomorrow work.pb trace.txt && %{await} ./a.out once && %{has_calls} 1 1
#include <sys/wait.h>

#include <string_view>

#include "truth.h"

[[nexus::profile]] [[nexus::trace]] OWN_FRAME void work() { spin(1); }

// A child waits for the end of `gate` before its exec, if there is one.
static void start(const char* how, const int* gate = nullptr) {
  if (fork() != 0) return;
  if (char byte = 0; gate != nullptr) close(gate[1]), read(gate[0], &byte, 1);
  execl("./a.out", "a.out", how, nullptr);
  _exit(1);
}

static void await_one() {
  int status = 1;
  REQUIRE(wait(&status) > 0 && status == 0);
}

static void start_together() {
  int gate[2];
  REQUIRE(pipe(gate) == 0);
  for (int i = 0; i < 16; ++i) start("once", gate);
  close(gate[1]);
  for (int i = 0; i < 16; ++i) await_one();
}

static void start_late() {
  int gate[2];
  REQUIRE(pipe(gate) == 0);
  start("idles");
  while (access("work.pb", F_OK) != 0) usleep(1000);
  usleep(30'000);
  start("once", gate);
  usleep(30'000);
  REQUIRE(rename("idle", "go_on") == 0);
  await_one();
  close(gate[1]);
  await_one();
}

int main(int /*argc*/, char** argv) {
  const std::string_view how = argv[1];
  if (how == "together") return start_together(), 0;
  if (how == "late") return fclose(fopen("idle", "w")), start_late(), 0;
  if (how == "in_a_row") {
    for (const char* each : {"once", "once", "abruptly", "once", "abruptly", "abruptly", "once"})
      start(each), await_one();
    return 0;
  }
  if (how == "exec") start("nothing"), await_one();
  if (how != "nothing") work();
  if (how == "abruptly") _exit(0);
  while (how == "idles" && access("idle", F_OK) == 0) usleep(1000);
  if (how == "fork" && fork() != 0) return await_one(), 0;
  if (how == "fork") work(), ++argv;
  if (how == "fork" || how == "exec") return execv("./a.out", argv + 1);
}
