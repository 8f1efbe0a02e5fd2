// RUN: %{cxx} -O2 %s %{link} && mkdir later && RANK='7%%p' ./a.out > pid 2> errors
// RUN: test -f "deep/er/$(cat pid)-$(uname -n)-7%%p-100%%.pb" && test -f later/moved.pb && test -f n=5.pb
// RUN: gzip -t packed.pb.gz && gzip -t packed.pprof && not gzip -t plain.xyz && go tool pprof -raw plain.xyz
// RUN: grep -E '^.*main;folded(;.*)? [0-9]+$' stacks.folded && grep '<svg' picture.svg > /dev/null
// RUN: grep -i '<!doctype html' page.html
//
// Functions that arrive at one name share the file, and a sample counts once, for the innermost.
// RUN: %{judge} run.pb
// EXPECT: stat("calls", "A::run") == 1 and stat("calls", "B::run") == 1 and near(ms(), 200, 0.1)
// EXPECT: near(ms(function="A::run"), 100, 0.15) and near(ms("body_of_a < A::run"), 100, 0.15)
// EXPECT: ms("body_of_a", function="B::run") == 0
// RUN: FileCheck %s < errors
// CHECK: A::run shares a file with B::run but not its clock or hz; those of B::run hold
//
// RUN: RANK=0 NEXUS_OPTIONS='dir="out put" quiet' ./a.out 2>&1 > /dev/null | not grep samples
// RUN: test -f 'out put/run.pb'
#include <initializer_list>

#include "truth.h"

[[nexus::profile("deep/er/%p-%h-%q{RANK}-100%%.pb")]] void placeholders() {}
[[nexus::profile("./n=5.pb")]] void like_an_option() {}
[[nexus::profile("packed.pb.gz")]] void packed() {}
[[nexus::profile("packed.pprof")]] void packed_too() {}
[[nexus::profile("plain.xyz")]] void plain() {}
[[nexus::profile("stacks.folded")]] void folded() { burn(30); }
[[nexus::profile("picture.svg")]] void picture() { burn(10); }
[[nexus::profile("page.html")]] void page() { burn(10); }
[[nexus::profile]] void moved() {}

// The time that it takes to open A's call is still B's.
OWN_FRAME void body_of_a() { burn(100); }
struct A {
  [[nexus::profile("hz=500")]] static void run() { body_of_a(); }
};
struct B {
  [[nexus::profile]] static void run() {
    A::run();
    burn(100);
  }
};

int main() {
  printf("%d", getpid());
  for (const auto function :
       {placeholders, like_an_option, packed, packed_too, plain, folded, picture, page, B::run})
    function();
  REQUIRE(chdir("later") == 0);
  moved();
}
