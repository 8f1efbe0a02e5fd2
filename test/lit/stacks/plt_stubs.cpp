// A stub is named after its target and has its caller, though only GNU ld gives it an unwind table.
// REQUIRES: x86_64, lld, mold
// RUN: %{cc} -O2 -shared -fPIC -DNAME=tiny %S/Inputs/library.c -o libtiny.so && %{cxx} -O2 -fPIC -c %s -o main.o
// DEFINE: %{check} = main.o %{link} ./libtiny.so && NEXUS_OPTIONS=hz=5000 ./a.out && %{judge} work.pb
// RUN: clang++ -fuse-ld=bfd %{check}
// RUN: clang++ -fuse-ld=bfd -Wl,-z,ibtplt %{check}
// RUN: clang++ -fuse-ld=lld %{check}
// RUN: clang++ -fuse-ld=mold %{check}
// EXPECT: ms("run@plt") == ms("run@plt < spin_in_stub < work < main") > 20 and ms("[incomplete]") < 3
#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/time.h>

#include <csignal>
#include <cstdint>
#include <cstring>

#include "truth.h"

extern "C" void run(long rounds);

// A sample seldom lands in a stub, so this one is made to jump to itself for a while.
OWN_FRAME void spin_in_stub() {
  static void** slot;
  unsigned char* stub = nullptr;
  asm("lea run@PLT(%%rip), %0" : "=r"(stub));
  const auto* jump = static_cast<unsigned char*>(memmem(stub, 16, "\xff\x25", 2));
  int32_t distance = 0;
  memcpy(&distance, jump + 2, sizeof distance);
  slot = reinterpret_cast<void**>(const_cast<unsigned char*>(jump) + 6 + distance);
  REQUIRE(mprotect(reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(slot) & ~uintptr_t{4095}), 4096,
                   PROT_READ | PROT_WRITE) == 0);
  static void* const target = dlsym(RTLD_DEFAULT, "run");
  signal(SIGPROF, [](int) { *slot = target; });
  const itimerval later{{}, {0, 60'000}};
  *slot = stub;
  setitimer(ITIMER_PROF, &later, nullptr);
  run(1);
}

[[nexus::profile]] OWN_FRAME void work() { spin_in_stub(); }

int main() { work(); }
