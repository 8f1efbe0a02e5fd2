// A glob that matches nothing in the whole program gets one line. One that matches in any file or library gets none.
// REQUIRES: lld
// DEFINE: %{globs} = -fplugin-arg-nexus-profile=Impl::Put -fplugin-arg-nexus-trace='*::Gte*' \
// DEFINE:   -fplugin-arg-nexus-profile=db::Impl::Get
// RUN: for flags in -O0 '-O2 -ffunction-sections -fdata-sections -Wl,--gc-sections' '-O2 -flto' \
// RUN:     '-O2 -flto=thin' '-O2 -fuse-ld=lld -Wl,--gc-sections' '-O2 -fno-pie -no-pie'; do \
// RUN:   %{cxx} $flags %{globs} -w -c -DDATABASE %s -o database.o && %{cxx} $flags %{globs} %s database.o %{link} && \
// RUN:   NEXUS_OPTIONS='quiet hz@db::Impl::Get=10 hz@rarely=10 hz@Rarley=10' ./a.out 2>&1 | \
// RUN:   FileCheck %s --implicit-check-not=nexus: || exit; done
// RUN: %{cxx} -O2 %{globs} -shared -fPIC -DDATABASE %s -o libdatabase.so %{link}
// RUN: %{cxx} -O2 %{globs} %s -L. -ldatabase -Wl,-rpath,$PWD %{link}
// RUN: NEXUS_OPTIONS='quiet hz@db::Impl::Get=10 hz@Rarley=10' ./a.out 2>&1 | FileCheck %s --implicit-check-not=nexus:
// CHECK: nexus: profile=Impl::Put matches none of the program's functions; the nearest is 'db::Impl::Put'
// CHECK: nexus: trace=*::Gte* matches none of the program's functions; the nearest is 'db::Impl::Get'
// CHECK: nexus: NEXUS_OPTIONS: hz@Rarley matches no annotated function; the nearest is 'rarely'
//
// The table's bounds exist although every site is dropped.
// RUN: echo '[[nexus::profile]] void unused() {} int main() {}' > unused.cpp
// RUN: for linker in bfd lld; do \
// RUN:   %{cxx} -O2 -ffunction-sections -Wl,--gc-sections -fuse-ld=$linker unused.cpp %{link} && ./a.out || exit; done
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

namespace db {
struct Impl {
  static void Put();  // NOLINT(readability-identifier-naming)
  static void Get();  // NOLINT(readability-identifier-naming)
};
}  // namespace db

#ifdef DATABASE
void db::Impl::Put() { asm volatile(""); }
void db::Impl::Get() { asm volatile(""); }
#else
[[nexus::profile]] void rarely() { db::Impl::Get(); }

int main(int argc, char** /*argv*/) {
  if (fork() == 0) exit(0);
  wait(nullptr);
  if (argc > 1) rarely();
  db::Impl::Put();
}
#endif
