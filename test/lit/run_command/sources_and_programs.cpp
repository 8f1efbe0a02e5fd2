// RUN: mkdir tmp && export TMPDIR=$PWD/tmp && cp %s "it's \$(slow) one.cpp"
// With nothing annotated, main is profiled. Arguments arrive as they are, and the status is the program's.
// RUN: { nexus run -I%{support} "it's \$(slow) one.cpp" -- 7 'a "b" $c' > out 2> err; test $? = 7; }
// RUN: echo 'argument: a "b" $c' | cmp - out && FileCheck %s < err
// CHECK: {{[0-9]+}}%{{.*}} hot
// RUN: grep -q hot flamegraph.html && test -z "$(ls -A tmp)" && not ls *.pb
//
// RUN: nexus run -o annotated.pb --hz 2000 --wall -DANNOTATE -I%{support} %s && %{judge} annotated.pb ANNOTATED
// ANNOTATED: stat("calls", "hot") == 1 and ms("cold") == 0 and near(ms(state="running"), 200, 0.1)
//
// A built program that knows nothing of Nexus or of frame pointers, also behind a script.
// RUN: g++ -O2 -fomit-frame-pointer -I%{support} %s -o built && nexus run -o built.pb ./built && %{judge} built.pb
// RUN: nexus run -o script.pb sh -- -c './built; true' && %{judge} script.pb
// RUN: nexus run -o dashes.pb -- sh -c 'echo "$@"' sh --hz a.cpp -- b | grep -x -e '--hz a.cpp -- b'
// EXPECT: near(ms("hot < main"), 200, 0.1) and near(ms("cold < main"), 50, 0.2)
//
// RUN: echo 'int main(void) { char* new = 0; return new != 0; }' > plain.c && nexus run -o c.svg plain.c
#include "truth.h"

#ifdef ANNOTATE
[[nexus::profile]]
#endif
OWN_FRAME void hot() {
  burn(200);
}
OWN_FRAME void cold() { burn(50); }

int main(int argc, char** argv) {
  if (argc > 2) printf("argument: %s\n", argv[2]);
  hot();
  cold();
  return argc > 1 ? static_cast<int>(strtol(argv[1], nullptr, 10)) : 0;
}
