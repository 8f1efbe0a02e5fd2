// A program may free or share an alternate stack that is still set, since no signal of its own uses it. Nor does a sample.
// RUN: %{cxx} -O2 %s %{link} -Wl,-z,now
// RUN: for sampler in auto timer; do for how in frees shares coroutine overflows; do \
// RUN:   NEXUS_OPTIONS=sampler=$sampler ./a.out $how && %{judge} work.pb || exit; done; done
// EXPECT: ms("crunch") > 60
// A handler on a small stack blocks the sampling signal. The next program gets neither that mask nor a waiting signal.
// RUN: ./a.out execs | FileCheck %s
// CHECK: SigPnd: 0000000000000000
// CHECK: SigBlk: 0000000000000001
#include <sys/mman.h>

#include <algorithm>
#include <csetjmp>
#include <csignal>
#include <string_view>
#include <thread>
#include <vector>

#include "truth.h"

char lasting[1 << 16];
const char* handlers_frame = nullptr;
sigjmp_buf back;

OWN_FRAME void crunch() { burn(100); }

void set_stack(void* memory, size_t size) {
  const stack_t stack{memory, 0, size};
  stack_t seen{};
  REQUIRE(sigaltstack(&stack, nullptr) == 0 && sigaltstack(nullptr, &seen) == 0);
  REQUIRE(seen.ss_sp == memory && seen.ss_size == size && seen.ss_flags == 0);
}

void handle_on_stack(int signal, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_ONSTACK;
  sigaction(signal, &action, nullptr);
}

void free_stacks() {
  std::vector<char> reused(1 << 16);
  set_stack(reused.data(), reused.size());
  crunch();
  REQUIRE(std::ranges::count(reused, 0) == std::ssize(reused));

  constexpr size_t kLarge = 8 << 20;
  void* unmapped = mmap(nullptr, kLarge, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  set_stack(unmapped, kLarge);
  // The handler has the room that the program has asked for.
  handle_on_stack(SIGHUP, [](int) {
    volatile char large[kLarge - (64 << 10)];
    for (size_t index = sizeof large; index >= 1024; index -= 1024) large[index - 1] = 1;
  });
  raise(SIGHUP);
  mprotect(unmapped, kLarge, PROT_NONE);
}

void share_a_stack() {
  const auto run = [] { set_stack(lasting, sizeof lasting), crunch(); };
  std::thread first(run);
  std::thread(run).join();
  first.join();
  REQUIRE(std::ranges::count(lasting, 0) == std::ssize(lasting));
}

void make_a_coroutine() {
  static std::vector<char> memory(1 << 16);
  set_stack(memory.data(), memory.size());
  handle_on_stack(SIGUSR1, [](int) { handlers_frame = static_cast<char*>(__builtin_frame_address(0)); });
  raise(SIGUSR1);
  REQUIRE(handlers_frame > memory.data() && handlers_frame < &memory.back());
}

[[gnu::noinline]] int recurse(const volatile char* outer) {
  const volatile char inner[4000] = {outer[0]};
  return inner[0] == 0 ? recurse(inner) + inner[1] : 0;
}

void overflow_the_stack() {
  set_stack(lasting, sizeof lasting);
  handle_on_stack(SIGSEGV, [](int) {
    handlers_frame = static_cast<char*>(__builtin_frame_address(0));
    siglongjmp(back, 1);
  });
  if (sigsetjmp(back, 1) == 0) recurse("");
  REQUIRE(handlers_frame > lasting && handlers_frame < std::end(lasting));
}

void exec_in_a_handler() {
  set_stack(lasting, 16 << 10);
  handle_on_stack(SIGHUP, [](int) {
    crunch();
    execlp("grep", "grep", "^Sig[PB]", "/proc/self/status", nullptr);
  });
  crunch();
  raise(SIGHUP);
}

[[nexus::profile]] void work(std::string_view how) {
  if (how == "frees") free_stacks();
  if (how == "shares") share_a_stack();
  if (how == "coroutine") make_a_coroutine();
  if (how == "overflows") overflow_the_stack();
  if (how == "execs") exec_in_a_handler();
  crunch();
}

int main(int /*argc*/, char** argv) { work(argv[1]); }
