// Only libraries link the runtime. They share one, and it stays when they are closed.
// RUN: %{cxx} -O2 -shared -fPIC -DLIBRARY %s -Wl,--as-needed %{link} -o one.so && cp one.so two.so
// RUN: clang++ -O2 %{includes} %s && ./a.out 2>&1 | FileCheck %s && %{judge} work.pb
// A library that holds the runtime itself stays loaded.
// RUN: %{cxx} -O2 -shared -fPIC -DLIBRARY %s %{build}/lib/libnexus_rt.a -o whole.so && ./a.out whole
// CHECK: work.pb: 3 calls
// CHECK-NOT: nexus
// EXPECT: stat("calls") == 3 and near(ms("work < use < main"), 300, 0.1) and ms("afterwards") == 0
#include <dlfcn.h>

#include "truth.h"

#ifdef LIBRARY

extern "C" [[nexus::profile]] void work() { burn(100); }

#else

OWN_FRAME void use(const char* path) {
  void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  REQUIRE(library != nullptr);
  reinterpret_cast<void (*)()>(dlsym(library, "work"))();
  REQUIRE(dlclose(library) == 0);
}

OWN_FRAME void afterwards() { burn(50); }

int main(int argc, char** /*argv*/) {
  if (argc > 1) return use("./whole.so"), afterwards(), 0;
  use("./one.so");
  REQUIRE(dlopen("./one.so", RTLD_NOW | RTLD_NOLOAD) == nullptr);
  afterwards();
  use("./two.so");
  use("./one.so");
}

#endif
