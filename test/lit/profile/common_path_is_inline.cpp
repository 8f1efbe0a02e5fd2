// Of a million calls, few reach the runtime: from an executable, a linked library and a loaded one, by attribute and by
// scope. A library in front of the runtime counts them.
// RUN: clang++ -O2 -shared -fPIC -DCOUNTER %{includes} %s -o libcounter.so
// DEFINE: %{counted} = -L. -lcounter -Wl,-rpath,$PWD,--no-as-needed %{link}
// DEFINE: %{check} = NEXUS_OPTIONS=trace_file=t.pftrace ./a.out > truth && %{judge} calls.pb && \
// DEFINE:   %{check_trace} t.pftrace | FileCheck %s
// RUN: clang++ -O2 -c -DMAIN %s -o main.o && clang++ -O2 -c -DMAIN -DLOADS %s -o loads.o
// RUN: for compile in "%{cxx}" "g++ -DBY_SCOPE -masm=intel %{includes}" "clang++ -DBY_SCOPE %{includes}"; do \
// RUN:   [ "$(uname -m)" = x86_64 ] || compile=${compile/-masm=intel/}; \
// RUN:   $compile -O2 %s main.o %{counted} && %{check} && \
// RUN:   $compile -O2 -shared -fPIC %s %{counted} -o libwork.so && \
// RUN:   clang++ main.o -L. -lwork -Wl,--no-as-needed %{counted} && %{check} && \
// RUN:   clang++ loads.o && %{check} || exit; done

// EXPECT: stat("calls", "timed") == stat("calls", "untimed") == 250_000 and 0 < reached < 20_000
// CHECK: total calls=500000 open=0
#include <dlfcn.h>

#include <cstdio>

#if defined(COUNTER)
#include <nexus/abi.h>

long reached = 0;

#define COUNT(function, parameters, ...)                                                          \
  void function parameters {                                                                      \
    static auto* const next = reinterpret_cast<decltype(&function)>(dlsym(RTLD_NEXT, #function)); \
    ++reached;                                                                                    \
    next(__VA_ARGS__);                                                                            \
  }
// NOLINTBEGIN(bugprone-macro-parentheses)
COUNT(nexus_profile_enter, (nexus_site * site, nexus_call* call, void* frame), site, call, frame)
COUNT(nexus_trace_enter, (nexus_site * site, nexus_call* call, void* frame), site, call, frame)
COUNT(nexus_profile_exit, (nexus_site * site, nexus_call* call), site, call)
COUNT(nexus_trace_exit, (nexus_site * site, nexus_call* call), site, call)
// NOLINTEND(bugprone-macro-parentheses)

[[gnu::destructor]] void tell() { printf("reached=%ld\n", reached); }

#elif defined(MAIN)
extern "C" void work();

int main() {
#ifdef LOADS
  reinterpret_cast<void (*)()>(dlsym(dlopen("./libwork.so", RTLD_NOW), "work"))();
#else
  work();
#endif
}

#else
#include <nexus/nexus.h>

#ifdef BY_SCOPE
[[gnu::noinline]] void untimed() {
  NEXUS_PROFILE_SCOPE("calls.pb", "timing=off");
  NEXUS_TRACE_SCOPE("untimed", "emit");
}
[[gnu::noinline]] void timed() {
  NEXUS_PROFILE_SCOPE("calls.pb");
  NEXUS_TRACE_SCOPE("timed");
  untimed();
}
#else
[[nexus::profile("calls.pb", "timing=off"), nexus::trace("emit")]] void untimed() {}
[[nexus::profile("calls.pb"), nexus::trace]] void timed() { untimed(); }
#endif

extern "C" void work() {
  for (int i = 0; i < 250'000; ++i) timed();
}
#endif
