// The loader leaves a read-only dynamic section as it was linked, and a module may lie below the address that it was
// linked for. gVisor's vDSO is such a module.
// REQUIRES: lld
// RUN: clang -x c /dev/null -shared -fPIC -fuse-ld=lld -Wl,-z,rodynamic,--image-base=0xffff000000000000 -o high.so
// RUN: %{cxx} -O2 %s %{link} && LD_PRELOAD=./high.so ./a.out && %{judge} work.pb
// EXPECT: stat("allocs") == 1 and total("alloc_space", "^work") == 123
#include "Inputs/keep.h"

[[nexus::profile("memory=all")]] void work() { free(keep(malloc(123))); }

int main() { work(); }
