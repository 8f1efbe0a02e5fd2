// However many copies of the runtime a process loads, it has one: all calls are in one file, and their time counts once.
// DEFINE: %{library} = %{cxx} -O2 -shared -fPIC -nostdlib++ -fno-exceptions -DLIBRARY %s
// DEFINE: %{check} = 2>&1 | FileCheck %s && ls work*.pb | count 1 && %{judge} work.pb
// RUN: clang++ -O2 %{includes} %s
//
// There are more rounds than the loader has namespaces, so a copy must not keep its own from being closed.
// RUN: %{library} %{link} -o one.so && cp one.so two.so && ./a.out namespaces %{check}
// RUN: nexus run -o whole.pb ./a.out -- namespaces && %{judge} whole.pb WHOLE
//
// Libraries hold libnexus_rt.a, with its symbols hidden or not.
// RUN: %{library} %{build}/lib/libnexus_rt.a -Wl,--exclude-libs=ALL -o one.so
// RUN: %{library} %{build}/lib/libnexus_rt.a -o two.so && ./a.out %{check}
// So does the program, whose own symbols then come first.
// RUN: %{library} %{link} -o two.so
// RUN: clang++ -O2 %{includes} %s -Wl,-u,nexus_flush %{build}/lib/libnexus_rt.a -Wl,--no-as-needed ./two.so && ./a.out %{check}
//
// Each copy takes static TLS, of which glibc has about 1,600 bytes for all that is loaded late.
// RUN: llvm-readelf -lW %{build}/lib/libnexus_rt.so | awk '$1 == "TLS" { print $6, $NF }' > tls && read size alignment < tls
// RUN: test $((size <= 256 && size % 8 == 0 && alignment == 8)) = 1
//
// A copy hands over every function that it exports.
// RUN: nm -D --defined-only --format=just-symbols %{build}/lib/libnexus_rt.so | sort > exported
// RUN: grep -oP 'NEXUS_ENTRY_POINT\(\Knexus_\w+' %{source}/runtime/probe/lifecycle/copies.cpp | sort | diff - exported
// CHECK: work.pb: 40 calls
// CHECK-NOT: nexus
// EXPECT: stat("calls") == 40 and near(ms(), 200, 0.25)
// WHOLE: near(ms("use"), 200, 0.45)
#include <dlfcn.h>

#include "truth.h"

#ifdef LIBRARY
extern "C" [[nexus::profile]] void work() { burn(5); }
#else
OWN_FRAME void* use(const char* path, bool has_own_namespace) {
  void* library = dlmopen(has_own_namespace ? LM_ID_NEWLM : LM_ID_BASE, path, RTLD_NOW);
  REQUIRE(library != nullptr);
  reinterpret_cast<void (*)()>(dlsym(library, "work"))();
  return library;
}

int main(int argc, char** /*argv*/) {
  for (int round = 0; round < 20; ++round) {
    void* const one = use("./one.so", argc > 1);
    REQUIRE(dlclose(use("./two.so", argc > 1)) == 0 && dlclose(one) == 0);
  }
}
#endif
