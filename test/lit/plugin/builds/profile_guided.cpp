// A PGO profile that was trained with the plugin's flags applies everywhere.
// DEFINE: %{train} = %s -fprofile-generate -o trained && LLVM_PROFILE_FILE=raw ./trained && llvm-profdata merge raw -o counts
// DEFINE: %{use} = -O2 -fprofile-use=counts -S -emit-llvm %s -o used.ll
// REQUIRES: compiler-rt
// RUN: %{cxx} -O2 -fplugin-arg-nexus-trace='*' %{link} %{train}
// RUN: %{cxx} -Werror -fplugin-arg-nexus-trace='*' %{use} && FileCheck %s < used.ll
// One that was trained without them applies to all but the selected functions and their callers.
// RUN: clang++ -O2 -w %{train}
// RUN: %{cxx} %{use} 2> warnings && FileCheck %s < used.ll && not grep -E '_Z(6callee|9unrelated)i' warnings
// The manual's flag keeps -Werror from making errors of the rest.
// RUN: %{cxx} -Werror -Wno-backend-plugin %{use}
// CHECK-DAG: define {{.*}}@_Z6calleei({{.*}} !prof ![[CALLEE:[0-9]+]]
// CHECK-DAG: define {{.*}}@_Z9unrelatedi({{.*}} !prof ![[UNRELATED:[0-9]+]]
// CHECK-DAG: ![[CALLEE]] = !{!"function_entry_count", i64 70}
// CHECK-DAG: ![[UNRELATED]] = !{!"function_entry_count", i64 30}
volatile int sink;

[[gnu::noinline]] void callee(int number) {
  if (number % 7 == 0) sink = number;
}
[[gnu::noinline]] void unrelated(int number) {
  if (number % 3 == 0) sink = number;
}

[[nexus::profile]] void work(int number) { callee(number); }

int main() {
  for (int i = 0; i < 70; ++i) work(i);
  for (int i = 0; i < 30; ++i) unrelated(i);
}
