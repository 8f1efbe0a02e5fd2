// Eight threads at once: no line is torn, each thread nests by itself, and its time never runs backwards.
// RUN: %{cxx} -O2 %s %{link} -o app
// RUN: ./app 2> stderr.log
// RUN: ./app 2>&1 | cat > pipe.log
// RUN: for file in t.log t.json t.pftrace; do NEXUS_OPTIONS=trace_file=$file ./app || exit; done
// RUN: for file in stderr.log pipe.log t.log t.json t.pftrace; do %{check_trace} $file | FileCheck %s || exit; done
// RUN: for file in t.json t.pftrace; do %{check_trace} $file | FileCheck %s --check-prefix=NAMES || exit; done

// CHECK: calls=8000 {{.*}} function=inner
// CHECK: calls=4000 {{.*}} function=outer
// CHECK-COUNT-8: calls=1500 thread=
// CHECK: total calls=12000 open=0 threads=8 max_depth=2 other_lines=0

// NAMES-COUNT-8: thread=worker "{{[0-7]}}"
// NAMES: process=app
#include <pthread.h>

#include <barrier>
#include <string>
#include <thread>
#include <vector>

[[nexus::trace("emit")]] void inner() {}
[[nexus::trace]] void outer() {
  inner();
  inner();
}

int main() {
  std::barrier start(8);
  std::vector<std::jthread> threads;
  for (int i = 0; i < 8; ++i) {
    threads.emplace_back([&start, i] {
      pthread_setname_np(pthread_self(), ("worker \"" + std::to_string(i) + "\"").c_str());
      start.arrive_and_wait();
      for (int call = 0; call < 500; ++call) outer();
    });
  }
}
