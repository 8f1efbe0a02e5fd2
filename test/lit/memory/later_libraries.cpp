// A library that is loaded after the hooks is hooked from before its constructors, and is still found by RUNPATH.
// Until memory is asked for, nothing is hooked.
// RUN: mkdir lib && clang++ -O2 %{includes} -DLIBRARY -shared -fPIC %s -o lib/libplugin.so
// RUN: %{cxx} -O2 %s %{link} -Wl,-rpath,'$ORIGIN/lib' && ./a.out > truth && %{judge} use.pb OFF
// RUN: NEXUS_OPTIONS=memory=all ./a.out > truth && %{judge} use.pb
// RUN: clang++ -O2 %{includes} -DLIBRARY -shared -fPIC -fno-plt -Wl,-z,now %s -o lib/libplugin.so
// RUN: NEXUS_OPTIONS=memory=all ./a.out > truth && %{judge} use.pb
// OFF: is_hooked == 0 and stat("allocs") is None
// EXPECT: is_hooked == 1
// EXPECT: total("alloc_space", "^on_load") == 3 * 111 and total("inuse_space", "^on_load") == 111
// EXPECT: total("alloc_space", "^make < use") == 3 * 222 and total("inuse_space", "^make") == 0
// EXPECT: total("alloc_space", "^by_pointer < use") == 3 * (333 + 444)
#include <dlfcn.h>
#include <nexus/abi.h>

#include <cstring>

#include "Inputs/keep.h"

#ifdef LIBRARY
static void* state;
[[gnu::constructor]] static void on_load() { state = keep(malloc(111)); }
[[gnu::destructor]] static void on_unload() { free(state); }
extern "C" char* make() { return keep(new char[222]); }
#else
void* (*volatile allocate_in_data)(size_t) = malloc;

OWN_FRAME void by_pointer() {
  free(keep(allocate_in_data(333)));
  free(keep(reinterpret_cast<void* (*)(size_t)>(dlsym(RTLD_DEFAULT, "malloc"))(444)));
}

[[nexus::profile]] void use(int mode, bool closes) {
  void* library = dlopen("libplugin.so", mode);
  REQUIRE(library != nullptr);
  delete[] reinterpret_cast<char* (*)()>(dlsym(library, "make"))();
  by_pointer();
  // The collector must meet the library once, to have its names.
  REQUIRE(nexus_flush() == 1);
  if (closes) dlclose(library);
}

int main() {
  use(RTLD_LAZY, true);
  use(RTLD_NOW | RTLD_DEEPBIND, true);
  use(RTLD_NOW, false);
  Dl_info found{};
  REQUIRE(dladdr(reinterpret_cast<void*>(allocate_in_data), &found) != 0);
  tell("is_hooked", strstr(found.dli_fname, "libnexus_rt") != nullptr ? 1 : 0);
  _exit(nexus_flush() == 1 ? 0 : 1);
}
#endif
