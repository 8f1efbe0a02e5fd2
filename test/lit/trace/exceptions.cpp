// A call that an exception leaves ends in `throw`; one that catches it, or runs while it unwinds, ends in `exit`.
// RUN: %{cxx} -O2 %s %{link} -o app
// RUN: ./app 2> stderr.log
// RUN: for file in t.log t.json t.pftrace; do NEXUS_OPTIONS=trace_file=$file ./app || exit; done
// RUN: for file in stderr.log t.log t.json t.pftrace; do %{check_trace} --events $file | FileCheck %s --strict-whitespace || exit; done

// CHECK:      {{[0-9]}} enter load
// CHECK-NEXT: {{[0-9]}}   enter parse
// CHECK-NEXT: {{[0-9]}}     enter fail
// CHECK-NEXT: {{[0-9]}}     throw fail
// CHECK-NEXT: {{[0-9]}}     enter Guard::~Guard
// CHECK-NEXT: {{[0-9]}}     exit Guard::~Guard
// CHECK-NEXT: {{[0-9]}}   throw parse
// CHECK-NEXT: {{[0-9]}}   enter recover
// CHECK-NEXT: {{[0-9]}}   exit recover
// CHECK-NEXT: {{[0-9]}} exit load
// CHECK:      total calls=5 open=0
#include <unistd.h>

// Every call takes time, so that the JSON, which has only times, leaves no doubt about the nesting.
struct Guard {
  [[nexus::trace]] ~Guard() { usleep(1); }
};

[[nexus::trace]] void fail() {
  usleep(1);
  throw 7;
}
[[nexus::trace]] void recover() { usleep(1); }
[[nexus::trace]] void parse() {
  const Guard guard;
  fail();
}
[[nexus::trace]] int load() {
  try {
    parse();
  } catch (int code) {
    recover();
    return code;
  }
  return 0;
}

int main() { return load() == 7 ? 0 : 1; }
