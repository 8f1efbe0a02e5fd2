// A traced sleep is within 1% of CLOCK_MONOTONIC. The clock is read just inside and just outside the call, since a
// busy machine may stop the thread in between; on an idle one the two agree.
// RUN: %{cxx} -O2 %s %{link} -o app
// RUN: ./app > stderr.log.truth 2> stderr.log
// RUN: for file in t.log t.json t.pftrace; do NEXUS_OPTIONS=trace_file=$file ./app > $file.truth || exit; done
// RUN: for file in stderr.log t.log t.json t.pftrace; do \
// RUN:   read -r least most < $file.truth || exit; \
// RUN:   traced=$(%{check_trace} $file | sed -n 's/.*total_ns=\(.*\) function=nap$/\1/p') || exit; \
// RUN:   test "$traced" -ge "$least" && test "$traced" -le "$most" || exit; \
// RUN: done
#include <chrono>
#include <cstdio>
#include <thread>

using Clock = std::chrono::steady_clock;

[[nexus::trace]] void start_up() {}

[[nexus::trace]] Clock::duration nap() {
  const Clock::time_point start = Clock::now();
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  return Clock::now() - start;
}

int main() {
  start_up();
  const Clock::time_point start = Clock::now();
  const std::chrono::nanoseconds inside = nap();
  const std::chrono::nanoseconds outside = Clock::now() - start;
  std::printf("%ld %ld\n", inside.count() * 99 / 100, outside.count() * 101 / 100);
}
