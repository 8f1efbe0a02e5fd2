// A library that dlmopen loads has a libc and an allocator of its own. Its blocks are seen, from its constructors on.
// RUN: clang++ -O2 %{includes} -DLIBRARY -shared -fPIC %s -o library.so
// RUN: %{cxx} -O2 %s %{link} && ./a.out && %{judge} use.pb && %{judge} use.pb LOADING
// LOADING: total("alloc_space", "^on_load") == 3 * 111
//
// The library itself asks for them, in a program that knows nothing of Nexus.
// RUN: %{cxx} -O2 -DLIBRARY -DANNOTATED -shared -fPIC %s %{link} -o library.so
// RUN: clang++ -O2 -w %{includes} %s && ./a.out && %{judge} make.pb
// EXPECT: total("alloc_space", "^make") == 3 * (222 + 333) and total("inuse_space", "^make") == 3 * 333
#include <dlfcn.h>

#include "Inputs/keep.h"

#ifdef LIBRARY
[[gnu::constructor]] static void on_load() { keep(malloc(111)); }

extern "C"
#ifdef ANNOTATED
    [[nexus::profile("memory=all")]]
#endif
    void make() {
  delete[] keep(new char[222]);
  keep(realloc(keep<void>(nullptr), 333));
}
#else
[[nexus::profile("memory=all")]] void use() {
  for (int i = 0; i < 3; ++i) {
    void* library = dlmopen(LM_ID_NEWLM, "./library.so", i == 0 ? RTLD_LAZY : RTLD_NOW);
    REQUIRE(library != nullptr);
    reinterpret_cast<void (*)()>(dlsym(library, "make"))();
  }
}

int main() { use(); }
#endif
