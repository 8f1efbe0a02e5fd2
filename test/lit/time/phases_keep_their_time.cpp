// A program goes through phases, and tells when each began and ended. A forked child has some too.
// RUN: %{cxx} -O2 %s %{link}
// RUN: ./a.out > phases && nexus merge run*.pb -o all.pb
// RUN: %{python} %S/Inputs/judge_phases.py phases all.pb
// RUN: nexus run --wall -o of_run.pb ./a.out > phases && %{python} %S/Inputs/judge_phases.py phases of_run.pb
//
// Without times, other readers see a profile of the same form.
// RUN: rm run*.pb && NEXUS_OPTIONS=timeline=off ./a.out > phases
// RUN: not nexus top --from 1ms run.pb 2>&1 | grep 'its samples have no times'
// RUN: for file in run.pb all.pb; do go tool pprof -tags $file | grep Total | cut -d: -f1 > $file.tags || exit; done
// RUN: diff run.pb.tags all.pb.tags
#include <sys/wait.h>

#include "truth.h"

namespace {

long long now_ns() {
  timespec time{};
  clock_gettime(CLOCK_REALTIME, &time);
  return (time.tv_sec * 1'000'000'000LL) + time.tv_nsec;
}

template <class Work>
[[gnu::always_inline]] inline void phase(const char* name, Work work) {
  const long long start_ns = now_ns();
  work();
  printf("%s %lld %lld\n", name, start_ns, now_ns());
}

}  // namespace

OWN_FRAME void loads() { burn(100); }
OWN_FRAME void sleeps() { usleep(80'000); }
OWN_FRAME void parses() { burn(61); }
OWN_FRAME void solves() { burn(62); }
OWN_FRAME void in_child() { burn(63); }

[[nexus::profile("clock=wall")]] void run(bool is_child) {
  if (is_child) return phase("in_child", in_child);
  phase("loads", loads);
  phase("sleeps", sleeps);
  phase("parses", parses);
  phase("solves", solves);
}

int main() {
  run(false);
  fflush(stdout);
  if (fork() == 0) {
    run(true);
    return 0;
  }
  wait(nullptr);
}
