// Each function, label value and slow call has the work that was done inside it or carried for it, however it ends.
// RUN: for level in -O0 -O2; do %{cxx} $level -g -fplugin-arg-nexus-count -fplugin-arg-nexus-debug=verify %s %{link} && \
// RUN:   rm -f *.pb && ./a.out && nexus top --json all.pb | %{python} %S/Inputs/check_whose.py || exit; done
// RUN: nexus top --by kind --slowest all.pb | FileCheck %s --check-prefix=BY
// BY: calls {{.*}} max {{ *}}work {{ *}}cpu {{ *}}function {{ *}}kind
// BY: slowest {{ *}}start {{.*}} work {{ *}}function
// RUN: nexus top --json --by kind all.pb | %{python} %S/Inputs/check_whose.py by
// RUN: nexus diff --type work --by kind all.pb all.pb | FileCheck %s --check-prefix=DIFF
// DIFF: | `kind`
// DIFF: | work
// DIFF-NOT: `work`
// RUN: nexus top all.pb | grep 'sized grows as size^2.0 in work'
// RUN: %{judge} all.pb
// EXPECT: near(total("work", function="carries", scope="carried"), 5 * stat("work", "reference"), 0.1)
// EXPECT: total("work", "bystander") == 0
#include <nexus/nexus.h>
#include <unistd.h>

#include <coroutine>
#include <csetjmp>
#include <thread>

#include "task.h"

volatile unsigned sink;

[[gnu::always_inline]] inline void spin(int rounds) {
  for (int i = 0; i < rounds; ++i) sink = sink + 1;
}

// The unit of the checks.
[[gnu::noinline]] void burn(int units) {
  for (int unit = 0; unit < units; ++unit) spin(200'000);
}

[[nexus::profile("all.pb")]] void reference() { burn(1); }

[[nexus::profile("all.pb")]] void inner() { sink = 1; }
[[nexus::profile("all.pb")]] void inner_alone() { sink = 1; }
[[nexus::profile("all.pb")]] void outer() {
  for (int i = 1; i <= 1'000'000; ++i) {
    sink = sink + 1;
    if (i % 100'000 == 0) inner();
  }
}

[[nexus::profile("all.pb")]] void recursive(int depth) {
  burn(1);
  if (depth > 1) recursive(depth - 1);
}

[[nexus::profile("all.pb")]] void throws() {
  burn(2);
  throw 1;
}

std::jmp_buf landing;
[[nexus::profile("all.pb")]] void jumps() {
  burn(3);
  std::longjmp(landing, 1);
}

void has_scope() {
  burn(1);
  {
    NEXUS_PROFILE_SCOPE("all.pb");
    burn(2);
  }
  burn(1);
}

[[gnu::noinline]] void bystander() { burn(7); }
[[nexus::profile("all.pb", "label=kind")]] void carries(int kind) {
  burn(kind);
  std::thread(nexus::carry([] { burn(5); })).join();
  std::thread(bystander).join();
}

[[nexus::profile("all.pb", "label=kind")]] void relabels(int kind) {
  burn(kind);
  if (kind == 2) nexus::label("kind", 3);
  burn(1);
}

[[nexus::profile("all.pb", "label=kind", "timing=off")]] void untimed(int kind) { burn(kind); }

// Its time is the same for every size.
[[nexus::profile("all.pb", "size=size")]] void sized(int size) {
  spin(size * size);
  usleep(2000);
}

[[nexus::profile("all.pb", "label=kind")]] Resumable moves(int kind) {
  burn(kind);
  co_await std::suspend_always{};
  burn(3);
}

[[nexus::profile("all.pb")]] void exits() {
  burn(4);
  std::exit(0);
}

int main() {
  reference();
  outer();
  for (int call = 0; call < 10; ++call) inner_alone();
  recursive(3);
  try {
    throws();
  } catch (int) {
    burn(1);
  }
  if (setjmp(landing) == 0) jumps();
  burn(1);
  has_scope();
  carries(1);
  for (const int kind : {1, 2, 1}) relabels(kind), untimed(kind);
  for (int size = 50; size <= 800; size *= 2) sized(size);
  const Resumable task = moves(1);
  burn(2);
  std::thread(task.handle).join();
  exits();
}
