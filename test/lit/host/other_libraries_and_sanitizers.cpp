// REQUIRES: compiler-rt, gperftools, libc++
// DEFINE: %{check} = NEXUS_OPTIONS='quiet hz=5000 trace_file=trace.json' ./a.out 2> said && not test -s said \
// DEFINE:   && %{judge} work.pb
// EXPECT: stat("calls") == 2 and ms("work") > 150
// RUN: %{cxx} -O1 -stdlib=libc++ %s %{link} && %{check}
// RUN: %{cxx} -O1 %s %{link} -ltcmalloc && %{check}
// RUN: %{cxx} -O1 -fsanitize=address,undefined %s %{link} && %{check}
// RUN: %{cxx} -O1 -fsanitize=thread %s %{link} && %{check} && NEXUS_OPTIONS=clock=wall ./a.out 2>&1 | not grep ThreadSanitizer
// With its own protobuf, abseil and profile.proto.
// RUN: cp %{source}/runtime/profile/pprof.proto profile.proto && protoc --cpp_out=. profile.proto
// RUN: %{cxx} %s profile.pb.cc %{link} -Wl,--no-as-needed -lprotobuf -labsl_strings && %{check}
#include <pthread.h>

#include "truth.h"

[[nexus::profile]] [[nexus::trace]] void* work(void* /*unused*/) {
  char guarded[64] = {};
  for (int i = 0; i < 10; ++i) {
    void* block = malloc(100);
    asm volatile("" : : "r"(guarded), "r"(block) : "memory");
    burn(10);
    free(block);
  }
  return nullptr;
}

int main() {
  pthread_t thread{};
  REQUIRE(pthread_create(&thread, nullptr, work, nullptr) == 0);
  work(nullptr);
  pthread_join(thread, nullptr);
}
