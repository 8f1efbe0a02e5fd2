// The optimizer would like to sink a pure call to the return, out of the scope.
// RUN: clang++ -O2 %{includes} -S -emit-llvm %s -o - | FileCheck %s
#include <nexus/nexus.h>

[[gnu::const]] int pure_work(int) noexcept;

int profiled(int n) {
  NEXUS_PROFILE_SCOPE("a.pb");
  return pure_work(n);
}
// CHECK: call void %{{.*}}(ptr {{.*}}nexus_site_profile
// CHECK: call {{.*}} @_Z9pure_worki(
// CHECK: call {{.*}}nexus_detail_exit_profile

int traced(int n) {
  NEXUS_TRACE_SCOPE("traced");
  return pure_work(n);
}
// CHECK-LABEL: define {{.*}} @_Z6tracedi(
// CHECK: call void %{{.*}}(ptr {{.*}}nexus_site_trace
// CHECK: call {{.*}} @_Z9pure_worki(
// CHECK: call {{.*}}nexus_detail_exit_trace
