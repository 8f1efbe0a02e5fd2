// However the process dies, the file holds every event up to the last, so it shows what was running.
// The collector holds stderr, so `cat` ends when the file is finished.
// RUN: %{cxx} -O2 %s %{link} -o app
// RUN: ulimit -c 0
// RUN: for death in kill:137 segv:139 _exit:3 abort:134 exec:0; do for file in t.log t.json t.pftrace; do \
// RUN:   rm -f $file; \
// RUN:   { NEXUS_OPTIONS=trace_file=$file ./app "$(echo $death | cut -d: -f1)" && echo 0 || echo $?; } 2>&1 | cat > out || exit; \
// RUN:   grep -x "${death#*:}" out || exit; \
// RUN:   if [ $file = t.log ]; then ending=OPEN; else ending=CLOSED; fi; \
// RUN:   %{check_trace} $file | FileCheck %s --check-prefixes=CHECK,$ending || exit; \
// RUN: done; done

// CHECK: calls=1 {{.*}} function=crash
// CHECK: calls=1 {{.*}} function=serve
// CHECK: calls=20000 {{.*}} function=step
// CHECK: calls=1 {{.*}} function=wait_forever
// OPEN: still open: serve
// OPEN-NEXT: still open: crash
// OPEN: still open: wait_forever
// OPEN: total calls=20003 open=3 threads=2
// CLOSED: total calls=20003 open=0 threads=2 max_depth=2
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <latch>
#include <string_view>
#include <thread>

std::latch is_waiting(1);
int* volatile nowhere = nullptr;

[[nexus::trace]] void wait_forever() {
  is_waiting.count_down();
  while (true) pause();
}

[[nexus::trace]] void step() {}

[[nexus::trace]] void crash(std::string_view how) {
  if (how == "kill") raise(SIGKILL);
  if (how == "segv") *nowhere = 1;
  if (how == "_exit") _exit(3);
  if (how == "exec") execlp("true", "true", nullptr);
  std::abort();
}

[[nexus::trace]] void serve(std::string_view how) {
  std::thread(wait_forever).detach();
  is_waiting.wait();
  for (int i = 0; i < 20'000; ++i) step();
  crash(how);
}

int main(int /*argc*/, char** argv) { serve(argv[1]); }
