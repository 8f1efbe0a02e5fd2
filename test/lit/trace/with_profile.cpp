// One function may be traced and profiled, and each can be switched off without the other.
// RUN: %{cxx} -O2 -g %s %{link} -o app
// RUN: NEXUS_OPTIONS=trace_file=t.json ./app
// RUN: %{check_trace} t.json | FileCheck %s --check-prefix=TRACE
// RUN: go tool pprof -comments both.pb | FileCheck %s --check-prefix=PROFILE
// RUN: go tool pprof -top both.pb | FileCheck %s --check-prefix=SAMPLES
// RUN: rm both.pb
// RUN: NEXUS_OPTIONS=profile=off ./app 2> stderr.log
// RUN: %{check_trace} stderr.log | FileCheck %s --check-prefix=TRACE
// RUN: test ! -e both.pb
// RUN: NEXUS_OPTIONS='trace=none quiet' ./app 2>&1 | count 0
// RUN: go tool pprof -comments both.pb | FileCheck %s --check-prefix=PROFILE

// TRACE: calls=20 {{.*}} function=both
// PROFILE: calls=20 {{.*}} function=both
// SAMPLES: 100% {{ *}}both
#include <ctime>

[[nexus::profile, nexus::trace]] void both() {
  const std::clock_t end = std::clock() + (CLOCKS_PER_SEC / 200);
  while (std::clock() < end) {
  }
}

int main() {
  for (int i = 0; i < 20; ++i) both();
}
