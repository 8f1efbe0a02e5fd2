// A counted library that is loaded inside a call, in a program that counts nothing itself.
// RUN: %{cxx} -O2 -DLIBRARY -shared -fPIC -fplugin-arg-nexus-count %s %{link} -o libcounted.so
// RUN: %{cxx} -O2 %s %{link} && ./a.out && %{judge} all.pb
// EXPECT: stat("work", "loads") == stat("work", "later") > 1_000_000
//
// RUN: not nexus-rewrite --compile g++ -fplugin-arg-nexus-count -c %s 2>&1 | grep 'counting work needs Clang'
// RUN: not %{cxx} -fplugin-arg-nexus-count -save-temps -DLIBRARY -c %s 2>&1 | grep 'cannot go with -save-temps'
// RUN: nexus flags --count --compile | grep -e ' -fplugin-arg-nexus-count$'
#ifdef LIBRARY
volatile int sink;

extern "C" void burn() {
  for (int i = 0; i < 1'000'000; ++i) sink = i;
}
#else
#include <dlfcn.h>

void (*burn)();

[[nexus::profile("all.pb")]] void loads(bool does) {
  if (!does) return;
  burn = reinterpret_cast<void (*)()>(dlsym(dlopen("./libcounted.so", RTLD_NOW), "burn"));
  burn();
}

[[nexus::profile("all.pb")]] void later(bool does) {
  if (does) burn();
}

int main() {
  // These calls leave both functions on the fast path.
  for (int call = 0; call < 100; ++call) loads(false), later(false);
  loads(true);
  burn();
  later(true);
}
#endif
