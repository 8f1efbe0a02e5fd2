// A stack may pass through any number of libraries, loaded or linked. These have no build id and equal headers.
// RUN: clang -O2 -fPIC -shared -nostdlib -Wl,--build-id=none -DLIBRARY %s -o libhop0.so
// RUN: for i in $(seq 299); do cp libhop0.so libhop$i.so; done
// RUN: %{cc} -O2 %s %{link} && NEXUS_OPTIONS=max_depth=512 ./a.out && %{judge} work.pb
// RUN: %{cc} -O2 %s %{link} -Wl,--no-as-needed ./libhop*.so && NEXUS_OPTIONS=max_depth=512 ./a.out && %{judge} work.pb
// EXPECT: share("hop < work < main") > 0.95
// EXPECT: all(s.stack.count("hop") == 300 for s in select("at_the_end"))
typedef void Hop(void** rest);

#ifdef LIBRARY
void hop(void** rest) {
  ((Hop*)rest[0])(rest + 1);
  __asm__ volatile("");
}
#else
#include <dlfcn.h>
#include <stdio.h>

enum { kLibraries = 300 };
static void* chain[kLibraries + 1];

static void at_the_end(void** rest) {
  for (long i = 0; i < 600000000; ++i) __asm__ volatile("" : : "r"(rest));
}

[[nexus::profile]] void work(void) { ((Hop*)chain[0])(chain + 1); }

int main(void) {
  for (int i = 0; i < kLibraries; ++i) {
    char path[32];
    snprintf(path, sizeof path, "./libhop%d.so", i);
    chain[i] = dlsym(dlopen(path, RTLD_NOW), "hop");
  }
  chain[kLibraries] = (void*)at_the_end;
  work();
}
#endif
