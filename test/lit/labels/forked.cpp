// A child of fork has the labels of the calls that it inherits, as they were at the fork.
// RUN: %{cxx} -O2 %s %{link} && %{await} ./a.out
// RUN: for name in busy grandchild coroutine; do %{python} %S/Inputs/show.py all.$(cat $name).pb; done \
// RUN:   | FileCheck %s --match-full-lines
// CHECK:      handle id=2000 stage=forking size=7
// CHECK-NEXT: serve path=/busy
// CHECK-NEXT: handle id=3 stage=forking size=7
// CHECK-NEXT: serve path=/grandchild
// CHECK-NEXT: job name=resumed
// RUN: %{python} %S/Inputs/show.py all.$(cat busy).pb id path | FileCheck %s --check-prefix=BY --match-full-lines
// BY:      handle id=2000 calls=1
// BY-NEXT: serve path=/busy calls=1
// RUN: %{judge} all.$(cat busy).pb
// EXPECT: ms(path="/busy", id=2000, stage="forking") > 40
#include <nexus/nexus.h>
#include <sys/wait.h>

#include <coroutine>
#include <fstream>

#include "task.h"
#include "truth.h"

bool is_child = false;

// The parent waits for the child.
bool forks() {
  const pid_t child = fork();
  int status = 0;
  REQUIRE(child == 0 || (waitpid(child, &status, 0) == child && status == 0));
  is_child |= child == 0;
  return child == 0;
}

void end_if_child(const char* name) {
  if (!is_child) return;
  std::ofstream(name) << getpid();
  exit(0);
}

[[nexus::profile("all.%p.pb", "label=id", "size=rows")]] void handle(int id, [[maybe_unused]] int rows) {
  nexus::label(id == 1 ? "unused" : "stage", "forking");
  if (id == 2000 && forks()) burn(60);
  // The first child has not counted its calls yet.
  if (id == 3 && forks() && !forks()) _exit(0);
}

[[nexus::profile("all.%p.pb", "label=path")]] void serve([[maybe_unused]] const char* path, int id) {
  handle(id, 7);
}

[[nexus::profile("all.%p.pb", "label=name")]] Resumable job([[maybe_unused]] const char* name) {
  forks();
  co_await std::suspend_always();
}

int main() {
  serve("/first", 1);
  // These use up the key's values.
  for (int id = 10; id < 1100; ++id) serve("/many", id);
  serve("/busy", 2000);
  end_if_child("busy");
  serve("/grandchild", 3);
  end_if_child("grandchild");
  job("resumed").handle.resume();
  end_if_child("coroutine");
}
