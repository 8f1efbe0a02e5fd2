// RUN: %{cxx} -O2 -g %s %{link} && ./a.out > truth
// A sample inside nested functions counts once in each one's profile.
// RUN: %{judge} outer.pb OUTER && %{judge} inner.pb INNER
// OUTER: stat("calls") == 1 and near(ms(), outer, 0.1) and near(ms("inner"), inner, 0.1)
// INNER: stat("calls") == 20 and near(ms(), inner, 0.1) and share("inner < outer") > 0.99
// RUN: %{judge} recurse.pb RECURSIVE
// RECURSIVE: stat("calls") == 3 and near(ms(), recursive, 0.1)
// RUN: %{judge} hammer.pb CONCURRENT
// CONCURRENT: stat("calls") == 4_000_000
#include <thread>
#include <vector>

#include "truth.h"

[[nexus::profile]] double inner() { return burn(10); }

[[nexus::profile]] void outer() {
  double sum = 0;
  for (int i = 0; i < 20; ++i) sum += inner();
  tell("inner", sum);
  tell("outer", sum + burn(100));
}

[[nexus::profile]] double recurse(int depth) { return burn(2) + (depth == 0 ? 0 : recurse(depth - 1)); }

[[nexus::profile]] void hammer() { spin(1); }

int main() {
  outer();
  tell("recursive", recurse(40) + recurse(40) + recurse(40));
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([] {
      for (int i = 0; i < 1'000'000; ++i) hammer();
    });
  }
}
