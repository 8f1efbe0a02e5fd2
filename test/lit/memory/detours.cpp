// A detour leads every call to the hook and keeps what the function does, also while another thread is running it.
// DEFINE: %{runtime} = -std=c++20 -O1 -I%{source}/runtime %{includes} %{source}/runtime/probe/modules/detour.cpp
// RUN: clang -shared %S/Inputs/prologues.S -o prologues.so && clang++ %{runtime} %s -Wl,--no-as-needed ./prologues.so -pthread && ./a.out
// RUN: %if qemu-aarch64 %{ clang --target=aarch64-linux-gnu -fuse-ld=lld -shared %S/Inputs/prologues.S -o prologues.so && \
// RUN:   clang++ --target=aarch64-linux-gnu -fuse-ld=lld %{runtime} %s -Wl,--no-as-needed ./prologues.so && \
// RUN:   qemu-aarch64 -L /usr/aarch64-linux-gnu ./a.out %}
#include <dlfcn.h>
#include <link.h>

#include <atomic>
#include <thread>

#include "probe/modules/detour.h"
#include "truth.h"

using Function = long (*)(long);
void* original;
std::atomic<long> hooked_calls;

long hook(long value) {
  ++hooked_calls;
  return reinterpret_cast<Function>(original)(value);
}

void try_detour(const char* name) {
  void* const address = dlsym(RTLD_DEFAULT, name);
  const auto function = reinterpret_cast<Function>(address);
  Dl_info place{};
  Elf64_Sym* symbol = nullptr;
  REQUIRE(dladdr1(address, &place, reinterpret_cast<void**>(&symbol), RTLD_DL_SYMENT) != 0);
  std::atomic<long> calls = 0;
  const std::jthread caller([&](const std::stop_token& stop) {
    for (long i = 0; !stop.stop_requested(); calls.store(++i, std::memory_order_relaxed))
      REQUIRE(function(i) == i + 1);
  });
  while (calls == 0) usleep(100);
  REQUIRE(nexus::probe::detour(reinterpret_cast<uint64_t>(address), symbol->st_size,
                               reinterpret_cast<void*>(hook), original) == 0);
  for (long value = 0; value < 4; ++value) {
    const long before = hooked_calls;
    REQUIRE(function(value) == value + 1 && hooked_calls > before);
  }
}

int main() {
  for (const char* name : {"single_pushes", "landing", "relative_data", "relative_data_and_more", "jump",
                           "call_after_push", "padded"})
    try_detour(name);
}
