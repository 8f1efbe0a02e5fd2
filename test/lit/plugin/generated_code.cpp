// RUN: %{cxx} -O2 -S -emit-llvm %s -o - | FileCheck %s --implicit-check-not=decl.ptr

// CHECK: @nexus.trace._Z5smalli.{{[0-9A-F]+}} = linkonce_odr hidden global { i32, i16, i16, ptr, ptr, ptr, ptr, i64 } { i32 1, i16 2, i16 4,{{.*}} comdat

[[gnu::const]] int pure_work(int) noexcept;

// The optimizer would like to sink this call to the return, out of the scope.
[[nexus::profile]] int measured(int n) { return pure_work(n); }
// CHECK-LABEL: define {{.*}} @_Z8measuredi(
// CHECK: call preserve_mostcc void @nexus_profile_enter_cold(
// CHECK: call {{.*}} @_Z9pure_worki(
// CHECK: call preserve_mostcc void @nexus_profile_exit_cold(

[[nexus::profile]] static int tiny(int n) { return n; }
[[gnu::flatten]] int never_inlines_a_profile(int n) { return tiny(n); }
// CHECK-LABEL: define {{.*}} @_Z23never_inlines_a_profilei(
// CHECK: call {{.*}} @_ZL4tinyi(

[[nexus::trace("none")]] inline int small(int n) { return n + 1; }
int inlines_a_trace(int n) { return small(n) * small(n + 1); }
// CHECK-LABEL: define {{.*}} @_Z15inlines_a_tracei(
// CHECK-NOT: call {{.*}} @_Z5smalli(
// CHECK: load atomic i32, ptr @nexus.trace._Z5smalli.{{.*}} monotonic
// CHECK: call preserve_mostcc void @nexus_trace_enter_cold(

int leaf(int n) { return n; }
// CHECK: define {{.*}} @_Z4leafi({{.*}} #[[#LEAF:]]

// Calls into the runtime go past the PLT.
// CHECK: ; Function Attrs: {{.*}}nonlazybind
// CHECK-NEXT: declare void @nexus_profile_enter(

// CHECK: attributes #[[#LEAF]] = {{.*}} "frame-pointer"="all"
