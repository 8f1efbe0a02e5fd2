// Every recursive call is an event of its own, at its true depth.
// RUN: %{cxx} -O2 %s %{link} -o app
// RUN: ./app 2> stderr.log
// RUN: for file in t.log t.json t.pftrace; do NEXUS_OPTIONS=trace_file=$file ./app || exit; done
// RUN: for file in stderr.log t.log t.json t.pftrace; do %{check_trace} $file | FileCheck %s || exit; done

// CHECK: calls=3000 {{.*}} function=descend
// CHECK: calls=177 {{.*}} function=fibonacci
// CHECK: total calls=3177 open=0 threads=1 max_depth=3000

[[nexus::trace("emit")]] int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
[[nexus::trace]] int descend(int levels) { return levels == 1 ? 1 : descend(levels - 1) + 1; }

int main() { return fibonacci(10) == 55 && descend(3000) == 3000 ? 0 : 1; }
