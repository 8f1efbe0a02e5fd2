// A scope's texts are read once, so one that could change does not compile, and every kind of constant does.
// RUN: for compiler in gcc clang "g++ -xc++ -std=c++11" "clang++ -xc++ -std=c++11" "g++ -xc++ -std=c++20"; do \
// RUN:   $compiler -O2 -Wall -Wextra -Wno-comment -Werror %{includes} %s %{link} && ./a.out 2>&1 | FileCheck %s && \
// RUN:   for scope in 'TRACE_SCOPE(parameter)' 'TRACE_SCOPE(buffer)' 'TRACE_SCOPE(parameter[0] ? "a" : "b")' \
// RUN:       'TRACE_SCOPE(variable)' 'TRACE_SCOPE("a", buffer)' 'TRACE_SCOPE("a", parameter)' 'PROFILE_SCOPE(buffer)' \
// RUN:       'PROFILE_SCOPE("a.pb", parameter)' 'PROFILE_SCOPE("a.pb", "hz=10", "timing=off", buffer)'; do \
// RUN:     not $compiler -O2 -fsyntax-only %{includes} %s "-DWRONG=NEXUS_$scope" 2> said || exit; \
// RUN:   done && FileCheck %s --check-prefix=WRONG < said || exit; done
// WRONG: must be string literals or constants
#include <nexus/nexus.h>

static const char kArray[] = "array";
static const char* const kPointer = "pointer";
extern const char kElsewhere[];
char buffer[16];
const char* variable = "variable";

void refused(const char* parameter) {
  (void)parameter;
#ifdef WRONG
  WRONG;
#endif
}

#ifdef __cplusplus
struct Stage {
  static constexpr const char* kName = "last";
};
template <class Named>
void last() {
  NEXUS_TRACE_SCOPE(Named::kName, "emit");
}
#endif

int main(void) {
  static const char kOption[] = "profile=off";
  NEXUS_TRACE_SCOPE(kArray);      // CHECK: enter array
  NEXUS_TRACE_SCOPE(kPointer);    // CHECK: enter pointer
  NEXUS_TRACE_SCOPE(kElsewhere);  // CHECK: enter elsewhere
  NEXUS_TRACE_SCOPE(__func__);    // CHECK: enter main
  NEXUS_PROFILE_SCOPE("a.pb", kOption);
#ifdef __cplusplus
  last<Stage>();
#else
  NEXUS_TRACE_SCOPE("last");
#endif
  // CHECK: enter last
  return 0;
}

const char kElsewhere[] = "elsewhere";
