// Threads live in the allocator, the unwinder and the loader while they are sampled at 10 kHz.
// RUN: %{cc} -shared -fPIC -DNAME=plug %S/Inputs/library.c -o plug.so
// RUN: %{cxx} -O2 %s %{link} && NEXUS_OPTIONS=hz=10000 timeout 60 ./a.out && %{judge} work.pb
// EXPECT: all(ms(name) > 150 for name in ["allocates", "throws", "walks", "loads"])
#include <dlfcn.h>
#include <execinfo.h>

#include <stdexcept>
#include <string>
#include <thread>

#include "truth.h"

OWN_FRAME void allocates() {
  repeat_for(250, [] {
    for (size_t size = 1; size < 300'000; size *= 2)
      asm volatile("" : : "r"(std::string(size, 'x').data()) : "memory");
  });
}

OWN_FRAME void throws() {
  int caught = 0;
  repeat_for(250, [&] {
    try {
      throw std::runtime_error("again");
    } catch (const std::exception&) {
      ++caught;
    }
  });
}

OWN_FRAME void walks() {
  void* frames[32];
  repeat_for(250, [&] { REQUIRE(backtrace(frames, 32) > 2); });
}

OWN_FRAME void loads() {
  repeat_for(250, [] {
    void* library = dlopen("./plug.so", RTLD_NOW);
    REQUIRE(library != nullptr && dlclose(library) == 0);
  });
}

[[nexus::profile]] void work() {
  const std::jthread threads[] = {std::jthread(allocates), std::jthread(throws), std::jthread(walks),
                                  std::jthread(loads)};
}

int main() { work(); }
