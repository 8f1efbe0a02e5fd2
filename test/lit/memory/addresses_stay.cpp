// A function's address stays what it was, whenever the hooks go in. So an old pointer to free still equals free, and the
// blocks that go through it are no leak.
// DEFINE: %{check} = ./a.out && %{judge} work.pb
// RUN: clang++ -O2 %{includes} -DEARLY -shared -fPIC %s -o early.so
//
// A library's constructor runs before the runtime's.
// RUN: %{cxx} -O2 -shared -fPIC -DWORK %s %{link} -o work.so
// RUN: clang++ -O2 %{includes} %s -Wl,--no-as-needed ./work.so %{link} ./early.so && %{check}
// The function comes with dlopen, after the runtime or with it.
// RUN: clang++ -O2 %{includes} %s -Wl,--no-as-needed %{link} ./early.so && %{check}
// RUN: clang++ -O2 %{includes} %s -no-pie -fno-pic ./early.so && %{check}
// It is a scope macro of GCC's.
// RUN: g++ -O2 %{includes} -shared -fPIC -DWORK -DMACRO %s %{link} -o work.so
// RUN: g++ -O2 %{includes} %s -fno-plt -Wl,--no-as-needed ./work.so ./early.so && %{check}
// EXPECT: stat("allocs") == 4 and total("alloc_space") == 1111 and total("inuse_space") == 1
#include <dlfcn.h>
#include <nexus/nexus.h>

#include <initializer_list>

#include "Inputs/keep.h"

struct Functions {
  void* (*allocate)(size_t) = malloc;
  void (*release)(void*) = free;
};
extern Functions in_variable;
extern Functions* in_heap;

#if defined(EARLY)
Functions in_variable{keep(malloc), keep(free)};
Functions* in_heap = new Functions;
#elif defined(WORK)
#ifdef MACRO
extern "C" void work(void (*call)()) {
  NEXUS_PROFILE_SCOPE("work.pb", "memory=all");
#else
extern "C" [[nexus::profile("memory=all")]] void work(void (*call)()) {
#endif
  call();
}
#else
Functions in_main;

void allocate_and_compare() {
  size_t size = 10;
  for (const Functions* old : {&in_variable, in_heap, keep(&in_main)}) {
    REQUIRE(old->allocate == keep(malloc) && old->release == keep(free));
    old->release(keep(old->allocate(size)));
    size *= 10;
  }
  keep(malloc(1));
}

int main() {
  in_main = {keep(malloc), keep(free)};
  void* const found = dlsym(RTLD_DEFAULT, "free");
  void* const library = dlopen("./work.so", RTLD_NOW);
  REQUIRE(library != nullptr);
  reinterpret_cast<void (*)(void (*)())>(dlsym(library, "work"))(allocate_and_compare);
  REQUIRE(dlsym(RTLD_DEFAULT, "free") == found);
}
#endif
