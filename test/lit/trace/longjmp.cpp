// Calls that longjmp leaves are closed, and later calls have their true depth.
// RUN: %{cxx} -O2 %s %{link} -o app
// RUN: ./app 2> stderr.log
// RUN: for file in t.log t.json t.pftrace; do NEXUS_OPTIONS=trace_file=$file ./app || exit; done
// RUN: for file in stderr.log t.log t.json t.pftrace; do %{check_trace} --events $file | FileCheck %s --strict-whitespace || exit; done

// CHECK:      {{[0-9]}} enter guard
// CHECK-NEXT: {{[0-9]}}   enter middle
// CHECK-NEXT: {{[0-9]}}     enter jump
// CHECK-NEXT: {{[0-9]}}     {{exit|throw}} jump
// CHECK-NEXT: {{[0-9]}}   {{exit|throw}} middle
// CHECK-NEXT: {{[0-9]}}   enter recover
// CHECK-NEXT: {{[0-9]}}   exit recover
// CHECK-NEXT: {{[0-9]}} exit guard
// CHECK:      total calls=6004 open=0 threads=1 max_depth=3
#include <unistd.h>

#include <csetjmp>

std::jmp_buf landing;

[[nexus::trace, gnu::noinline]] void jump() { std::longjmp(landing, 1); }
[[nexus::trace, gnu::noinline]] void middle() { jump(); }
[[nexus::trace, gnu::noinline]] void recover() { usleep(1); }

[[nexus::trace]] void guard(bool recovers) {
  if (setjmp(landing) == 0) middle();
  if (recovers) recover();
}

// No traced call encloses this one, so no exit ever tells the runtime about the jump.
void untraced_guard() {
  if (setjmp(landing) == 0) middle();
}

int main() {
  guard(true);
  for (int i = 0; i < 1'000; ++i) guard(false);
  for (int i = 0; i < 1'499; ++i) untraced_guard();
  recover();
  recover();
}
