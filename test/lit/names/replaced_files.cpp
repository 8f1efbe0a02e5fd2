// A new version is installed while the program runs. Names are those of the code that ran, or none; never the new ones.
// DEFINE: %{make} = %{cxx} -O2 -g %s %{link}
// EXPECT: ms("old_step < old_work") > 20 and not any("new_" in name for s in samples for name in s.stack)
// SYMBOLS: ms("old_work") > 20 and not any("new_" in name for s in samples for name in s.stack)
//
// Without a build id, the two begin alike and have the same code.
// RUN: %{make} -Wl,--build-id=none -o a.out && %{make} -Wl,--build-id=none -DNEW -o next
// RUN: ./a.out 'mv next a.out' '' && %{judge} work.pb
//
// A debug file is replaced, or written over, before any name is read. Only its checksum tells that it belongs.
// RUN: %{make} -Wl,--build-id=none -o old && %{make} -Wl,--build-id=none -DNEW -o next
// RUN: for install in 'mv next.debug a.debug' 'cp next.debug a.debug'; do \
// RUN:   objcopy --only-keep-debug old a.debug && objcopy --only-keep-debug next next.debug && \
// RUN:   objcopy --strip-all --add-gnu-debuglink=a.debug old a.out && ./a.out '' "$install" && %{judge} work.pb || exit; done
//
// Files that are mapped are cut short after their first use: one too large to copy, and split DWARF.
// RUN: objcopy --only-keep-debug old a.debug && truncate -s 40M a.debug
// RUN: objcopy --strip-all --add-gnu-debuglink=a.debug old a.out && ./a.out '' ': > a.debug' flush && %{judge} work.pb SYMBOLS
// RUN: %{cxx} -O2 -g -gsplit-dwarf -c %s -o split.o && clang++ split.o %{link}
// RUN: ./a.out '' ': > split.dwo' flush && %{judge} work.pb SYMBOLS
//
// A library is loaded again after it has been replaced by one that begins alike.
// RUN: for name in alpha omega; do \
// RUN:   clang -g -shared -fPIC -DNAME=$name %S/../stacks/Inputs/library.c -Wl,--build-id=none \
// RUN:     -Wl,--version-script=<(echo '{ global: run; local: *; };') -o $name.so || exit; done
// RUN: cmp -n 1024 alpha.so omega.so && ./a.out '' 'mv omega.so alpha.so' flush library && %{judge} work.pb LIBRARY
// LIBRARY: ms("alpha", "before") > 20 and ms("omega", "before") == 0
// LIBRARY: ms("omega", "after") > 20 and ms("alpha", "after") == 0
#include <dlfcn.h>
#include <nexus/nexus.h>

#include "truth.h"

#ifdef NEW
#define STEP new_step
#define WORK new_work
#else
#define STEP old_step
#define WORK old_work
#endif

[[gnu::always_inline]] static inline void STEP() { burn(60); }
OWN_FRAME void WORK() { STEP(); }

OWN_FRAME void use_library() {
  void* library = dlopen("./alpha.so", RTLD_NOW);
  REQUIRE(library != nullptr);
  const auto run = reinterpret_cast<void (*)(long)>(dlsym(library, "run"));
  repeat_for(60, [&] { run(1'000'000); });
  REQUIRE(nexus::flush());
  dlclose(library);
}

[[nexus::profile("work.pb")]] OWN_FRAME void before(bool uses_library) {
  burn(10);
  if (uses_library) use_library();
}

[[nexus::profile("work.pb")]] OWN_FRAME void after(bool uses_library) {
  WORK();
  if (uses_library) use_library();
}

// The arguments are the commands to run before and after the first call.
int main(int argc, char** argv) {
  REQUIRE(system(argv[1]) == 0);
  before(argc > 4);
  if (argc > 3) REQUIRE(nexus::flush());
  REQUIRE(system(argv[2]) == 0);
  after(argc > 4);
}
