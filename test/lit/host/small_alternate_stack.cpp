// No sample lands in a handler whose alternate stack has room for one signal frame only.
// RUN: %{cxx} -O2 %s %{link} -Wl,-z,now && ./a.out > truth && %{judge} work.pb
// That holds too for a stack and a handler that come after the first call.
// RUN: ./a.out late > truth && %{judge} work.pb
// EXPECT: near(ms(), total, 0.1)
#include <sys/mman.h>

#include <csignal>

#include "truth.h"

constexpr size_t kSize = 8192;
char* lowest = nullptr;

// Uses all of the stack but a kilobyte.
void handle(int /*signal*/) {
  const auto room = static_cast<size_t>(static_cast<char*>(__builtin_frame_address(0)) - lowest);
  auto* volatile used = static_cast<char*>(__builtin_alloca(room - 1024));
  used[0] = 1;
  burn(15);
}

void set_stack_and_handler();

[[nexus::profile]] void work(bool sets_up) {
  if (sets_up) set_stack_and_handler();
  const double start = thread_ms();
  for (int i = 0; i < 10; ++i) {
    raise(SIGUSR1);
    burn(15);
  }
  tell("total", thread_ms() - start);
}

void set_stack_and_handler() {
  constexpr size_t kGuard = 65536;
  auto* memory = static_cast<char*>(mmap(nullptr, 2 * kGuard, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  lowest = memory + kGuard;
  REQUIRE(mprotect(lowest, kSize, PROT_READ | PROT_WRITE) == 0);
  const stack_t stack{lowest, 0, kSize};
  REQUIRE(sigaltstack(&stack, nullptr) == 0);
  struct sigaction action{};
  action.sa_handler = handle;
  action.sa_flags = SA_ONSTACK;
  sigaction(SIGUSR1, &action, nullptr);
}

int main(int argc, char** /*argv*/) {
  if (argc == 1) set_stack_and_handler();
  work(argc > 1);
}
