// Only libraries link the runtime. They share one, and it stays when they are closed.
// RUN: %{cxx} -O2 -shared -fPIC -DLIBRARY %s -Wl,--as-needed %{link} -o one.so && cp one.so two.so
// RUN: clang++ -O2 %{includes} %s && ./a.out 2>&1 | FileCheck %s && %{judge} work.pb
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
  REQUIRE(dlclose(library) == 0 && dlopen(path, RTLD_NOW | RTLD_NOLOAD) == nullptr);
}

OWN_FRAME void afterwards() { burn(50); }

int main() {
  use("./one.so");
  afterwards();
  use("./two.so");
  use("./one.so");
}

#endif
