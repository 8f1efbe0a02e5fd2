// With the CPU's counter forbidden and clock_gettime trapped, emit goes on working and timestamp cannot.
// RUN: %{cxx} -O2 %s %{link} -rdynamic -o app
// RUN: ./app 2> stderr.log
// RUN: NEXUS_OPTIONS=trace_file=t.log ./app
// RUN: for file in stderr.log t.log; do %{check_trace} $file | FileCheck %s || exit; done
// RUN: if [ "$(uname -m)" = x86_64 ]; then NEXUS_OPTIONS=trace=timestamp not --crash ./app; fi

// CHECK: total calls=101 open=0
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>
#include <ctime>

namespace {

volatile bool clocks_are_forbidden = false;

void forbid_clocks(bool forbidden) {
  clocks_are_forbidden = forbidden;
#ifdef __x86_64__
  if (prctl(PR_SET_TSC, forbidden ? PR_TSC_SIGSEGV : PR_TSC_ENABLE) != 0) std::abort();
#endif
}

}  // namespace

extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {  // NOLINT(*-parameter-name)
  if (clocks_are_forbidden) std::abort();
  return static_cast<int>(syscall(SYS_clock_gettime, clock, time));
}

[[nexus::trace("emit")]] void point() {}

int main() {
  point();  // The first call starts the runtime, which may look at the time.
  forbid_clocks(true);
  for (int i = 0; i < 100; ++i) point();
  forbid_clocks(false);
}
