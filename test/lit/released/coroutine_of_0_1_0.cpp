// A coroutine that release 0.1.0 has compiled is one call, made of its running stretches. This program makes its events.
// RUN: %{cxx} -O2 %s %{link} && ./a.out > truth && %{judge} old.pb
// EXPECT: stat("calls", "old") == 1 and near(ms("stretch"), stretch_ms, 0.2) and ms("between") == 0
// EXPECT: near(stat("total_ns", "old") / 1e6, wall_time_ms, 0.1)
#include <nexus/inline.h>

#include <thread>

#include "truth.h"

const char* const arguments[] = {"old.pb", "threads=caller", nullptr};
nexus_inline_site old{{NEXUS_SITE_NEW, NEXUS_ABI_VERSION, NEXUS_SITE_COROUTINE | NEXUS_SITE_INLINE, "old",
                       "old", "old.pb", arguments},
                      0};
nexus_call call;
double stretch_ms = 0;
double wall_time_ms = 0;

OWN_FRAME void between() { burn(50); }

OWN_FRAME void stretch(decltype(nexus_profile_enter)* begin, decltype(nexus_profile_exit)* end) {
  begin(&old.site, &call, __builtin_frame_address(0));
  const double start = wall_ms();
  stretch_ms += burn(50);
  wall_time_ms += wall_ms() - start;
  end(&old.site, &call);
}

int main() {
  stretch(nexus_profile_enter, nexus_profile_suspend);
  between();
  std::thread(stretch, nexus_profile_resume, nexus_profile_suspend).join();
  stretch(nexus_profile_resume, nexus_profile_exit);
  tell("stretch_ms", stretch_ms);
  tell("wall_time_ms", wall_time_ms);
}
