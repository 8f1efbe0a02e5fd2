// A function in a header is one function with one count, in two files and two libraries, inlined or not.
// DEFINE: %{compile} = %{cxx} %s -fPIC -fplugin-arg-nexus-debug=verify
// RUN: %{compile} -O2 -DPART=first -shared -fvisibility=hidden -o libfirst.so %{link}
// RUN: %{compile} -O0 -DPART=second -shared -o libsecond.so %{link}
// RUN: %{compile} -O2 -DPART=third -c -o third.o
// RUN: %{compile} -O0 -DPART=fourth -c -o fourth.o
// RUN: %{compile} -O2 third.o fourth.o ./libfirst.so ./libsecond.so -Wl,--gc-sections %{link}
// RUN: %{check_calls} %s

// Within one program the files even share the site.
// RUN: llvm-nm a.out | grep -c 'nexus\.trace\..*shared_inline' | grep -x 1
#include "../Inputs/shared.h"

// calls: 5 shared_inline
// calls: 5 shared_template

#ifdef PART
[[gnu::visibility("default")]] int PART(int n) { return use_shared(n); }
#else
int first(int), second(int), third(int), fourth(int);
int main() { REQUIRE(first(second(third(fourth(use_shared(0))))) == 10); }
#endif
