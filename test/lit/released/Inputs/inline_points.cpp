// 0.1.0/inline_points.x86_64.s is this file, as that release compiled it with -O1 -DRELEASED.
#include <nexus/nexus.h>

[[nexus::profile("points.pb"), nexus::trace]] inline void by_attribute() {}

inline void by_scope() {
  NEXUS_PROFILE_SCOPE("points.pb");
  NEXUS_TRACE_SCOPE("by_scope");
}

void call_released();

#ifdef RELEASED
void call_released() {
  by_attribute();
  by_scope();
}
#else
int main() {
  for (int i = 0; i < 100; ++i) {
    call_released();
    by_attribute();
    by_scope();
  }
}
#endif
