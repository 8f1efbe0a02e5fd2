// For a scope macro the hooks go in at its first call: here while other threads load libraries, allocate and fork.
// RUN: clang++ -O2 %{includes} -DLIBRARY -shared -fPIC -Wl,-z,now,-z,relro %s -o library.so
// RUN: %{cxx} -O2 %s %{link} && NEXUS_OPTIONS=quiet %{await} ./a.out
// RUN: nexus merge work.*.pb -o sum.pb && %{judge} sum.pb
// EXPECT: stat("calls") == 20 and stat("alloc_bytes") == total("alloc_space") == 20 * 321
// EXPECT: total("inuse_space") == 0
#include <dlfcn.h>
#include <nexus/nexus.h>
#include <sys/wait.h>

#include <atomic>
#include <thread>

#include "Inputs/keep.h"

#ifdef LIBRARY
extern "C" void in_library() { free(keep(malloc(321))); }
#else
using Call = void (*)();
void work(Call call) {
  NEXUS_PROFILE_SCOPE("work.%p.pb", "memory=all", "threads=caller");
  call();
}

std::atomic<Call> loaded;
std::atomic<bool> is_done;

// Its last round may have begun before the hooks or after.
void load_again_and_again() {
  for (;;) {
    void* library = dlopen("./library.so", RTLD_NOW);
    REQUIRE(library != nullptr);
    const auto call = reinterpret_cast<Call>(dlsym(library, "in_library"));
    call();
    if (is_done) return loaded.store(call);
    dlclose(library);
  }
}

void fork_again_and_again() {
  while (!is_done) {
    const pid_t child = fork();
    free(keep(malloc(5)));
    if (child == 0) _exit(0);
    int status = 1;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
  }
}

void race() {
  const std::jthread threads[] = {std::jthread(load_again_and_again), std::jthread(fork_again_and_again)};
  usleep(2000);
  work([] {
    is_done = true;
    while (loaded == nullptr) usleep(100);
    loaded.load()();
  });
}

int main() {
  for (int round = 0; round < 20; ++round) {
    if (fork() == 0) {
      race();
      return 0;
    }
    int status = 1;
    REQUIRE(wait(&status) > 0 && status == 0);
  }
}
#endif
