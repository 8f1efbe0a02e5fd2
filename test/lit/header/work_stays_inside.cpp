// The optimizer would like to sink a pure call to the return, out of the scope.
// RUN: clang++ -O2 %{includes} -S -emit-llvm %s -o - | FileCheck %s
#include <nexus/nexus.h>

[[gnu::const]] int pure_work(int) noexcept;

int profiled(int n) {
  NEXUS_PROFILE_SCOPE("a.pb");
  return pure_work(n);
}
// CHECK: call void @nexus_profile_enter(
// CHECK: call {{.*}} @_Z9pure_worki(
// CHECK: call void @nexus_profile_exit(

int traced(int n) {
  NEXUS_TRACE_SCOPE("traced");
  return pure_work(n);
}
// CHECK: call void @nexus_trace_enter(
// CHECK: call {{.*}} @_Z9pure_worki(
// CHECK: @nexus_trace_exit
