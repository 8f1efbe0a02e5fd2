// Each check fails on a fault that a sabotaged build of the plugin plants, and only then.
// DEFINE: %{sabotaged} = clang++ -std=c++20 -c %s -fplugin=%{build}/test/lit/libnexus_sabotaged_%{clang_major}.so
// DEFINE: %{verify} = %{sabotaged} -fplugin-arg-nexus-debug=verify 2>&1 | FileCheck %s --check-prefix

// RUN: %{sabotaged} -fplugin-arg-nexus-debug=verify,deterministic
// RUN: env SABOTAGE=drop-exit %{sabotaged}

// RUN: env SABOTAGE=drop-exit not %{verify} NO-EXIT
// NO-EXIT: error: the Nexus plugin instrumented 'first' wrongly: a path returns without leaving its scope
// RUN: env SABOTAGE=drop-throw not %{verify} NO-THROW
// NO-THROW: error: {{.*}} 'second' wrongly: a path unwinds without leaving its scope
// RUN: env SABOTAGE=repeat-exit not %{verify} TWO-EXITS
// TWO-EXITS: error: {{.*}} 'first' wrongly: a path leaves a scope that is not open
// RUN: env SABOTAGE=repeat-enter not %{verify} TWO-ENTERS
// TWO-ENTERS: error: {{.*}} 'first' wrongly: a path enters its scope twice
// RUN: env SABOTAGE=drop-suspend not %{verify} NO-SUSPEND
// NO-SUSPEND: error: {{.*}} 'third' wrongly: a path suspends without leaving its scope
// RUN: env SABOTAGE=repeat-resume not %{verify} TWO-RESUMES
// TWO-RESUMES: error: {{.*}} 'third' wrongly: a path resumes a scope that is not suspended
// RUN: env SABOTAGE=misplace-exit not %{verify} INVALID
// INVALID: error: {{.*}} 'first' wrongly: LLVM rejects it: {{.*}}terminator
// RUN: env SABOTAGE=retest-exit not %{verify} RETEST
// RETEST: error: {{.*}} 'first' wrongly: a path tests its site again after enter

// DEFINE: %{verify_inline} = %{sabotaged} -O2 -DPROFILED -fplugin-arg-nexus-debug=verify 2>&1 | FileCheck %s --check-prefix
// RUN: %{sabotaged} -O2 -DPROFILED -fplugin-arg-nexus-debug=verify
// RUN: env SABOTAGE=drop-thread.tracer.writer not %{verify_inline} NO-WRITER
// NO-WRITER: error: {{.*}} 'first()' wrongly: an inline path does what the ABI forbids: [thread.tracer.writer runtime]
// RUN: env SABOTAGE=delay-tally.open_since not %{verify_inline} LATE
// LATE: error: {{.*}} 'fourth()' wrongly: an inline path {{.*}} tally.calls tally.open_since]
// RUN: env SABOTAGE=loosen-thread.top not %{verify_inline} LOOSE
// LOOSE: error: {{.*}} 'fourth()' wrongly: an inline path {{.*}} scope.start (a loose store)

// RUN: env SABOTAGE=number not %{sabotaged} -fplugin-arg-nexus-debug=deterministic 2>&1 | FileCheck %s --check-prefix ORDER
// ORDER: ; nexus: [[NAME:first|second]], old
// ORDER: define {{.*}} section "[[#OLD:]]"
// ORDER: ; nexus: [[NAME]], new
// ORDER-NOT: section "[[#OLD]]"
// ORDER: error: {{.*}} '[[NAME]]' wrongly: the result depends on the order of the functions
#include "Inputs/task.h"

void may_throw();

[[nexus::trace]] void first() {}
[[nexus::trace]] void second() { may_throw(); }
[[nexus::trace]] Task third() { co_yield 1; }
#ifdef PROFILED
[[nexus::profile]] void fourth() {}
#endif
