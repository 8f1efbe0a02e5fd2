// RUN: %{cxx} %s %{link} && env NEXUS_OPTIONS=quiet ./a.out
// RUN: env LC_ALL=C ls *.pb | FileCheck %s --match-full-lines --implicit-check-not=.pb
// RUN: %{calls} run.pb | FileCheck %s --check-prefix=SHARED

// CHECK: Box.pb
// CHECK-NEXT: Box_destructor.pb
// CHECK-NEXT: größe.pb
// CHECK-NEXT: main_lambda_[[#@LINE+31]].pb
// CHECK-NEXT: operator_call.pb
// CHECK-NEXT: operator_const_char.pb
// CHECK-NEXT: operator_percent_equal.pb
// CHECK-NEXT: run.pb

// SHARED: 1 Box::run
// SHARED-NEXT: 1 other::run

template <class T>
struct Box {
  [[nexus::profile]] Box() { asm(""); }
  [[nexus::profile]] ~Box() { asm(""); }
  [[nexus::profile]] void operator()() {}
  [[nexus::profile]] void operator%=(int) {}
  [[nexus::profile]] explicit operator const char*() { return ""; }
  [[nexus::profile]] void run() {}
};
namespace other {
[[nexus::profile]] void run() {}
}  // namespace other
[[nexus::profile]] void größe() {}

int main() {
  Box<int> box;
  box();
  box %= 1;
  (void)static_cast<const char*>(box);
  box.run();
  other::run();
  größe();
  []() __attribute__((nexus_profile)) {}();
}
