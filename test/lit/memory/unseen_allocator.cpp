// Where the allocator cannot be seen, one line says so, and the file claims nothing about memory.
// REQUIRES: compiler-rt
// DEFINE: %{check} = ./a.out 2> stderr && %{judge} work.pb NONE && FileCheck %s --input-file stderr --implicit-check-not='memory is'
// RUN: %{cxx} -O2 %s -static %{build}/lib/libnexus_rt.a -pthread && %{check} -DWHY='linked statically'
// RUN: %{cxx} -O2 %s -DOWN_MALLOC %{link} && %{check} -DWHY='linked statically'
// RUN: %{cxx} -O2 %s -fsanitize=address %{link} && %{check} -DWHY='a sanitizer'
// CHECK: nexus: memory is not recorded: {{.*}}[[WHY]]
// CHECK: work.pb: 2 calls
// NONE: stat("calls") == 2 and stat("allocs") is None
// RUN: not nexus diff work.pb work.pb --fail-above allocs=0%% 2>&1 | grep "has 'allocs' on both sides"
//
// An operator new of the program's own stays in charge, and neither it nor a static library's is the leaf.
// RUN: %{cxx} -O2 %s -DOWN_NEW %{link} && ./a.out > truth && %{judge} work.pb && %{judge} work.pb OWN
// RUN: %{cxx} -O2 %s -static-libstdc++ %{link} && ./a.out && %{judge} work.pb
// EXPECT: stat("alloc_bytes") == total("alloc_space", "^work") == 200 and total("inuse_space") == 0
// OWN: own_news == 2
#include "Inputs/keep.h"

int own_news;

#ifdef OWN_MALLOC
extern "C" void* __libc_malloc(size_t size);
extern "C" void* malloc(size_t size) noexcept { return __libc_malloc(size); }
#endif
#ifdef OWN_NEW
OWN_FRAME void* operator new(size_t size) {
  ++own_news;
  return malloc(size);
}
void operator delete(void* block) noexcept { free(block); }
#endif

[[nexus::profile("memory=all")]] void work() { delete[] keep(new char[100]); }

int main() {
  work();
  work();
  tell("own_news", own_news);
}
