// A signal handler comes after every fifth instruction of a resumption and the next suspension. It resumes a
// coroutine of the same call, or jumps out. The CPU's trap flag raises the signal.
// REQUIRES: x86_64
// RUN: %{cxx} -O2 %s %{link}
// RUN: for clock in cpu wall; do for how in resumes jumps; do \
// RUN:   ./a.out $clock $how > truth && %{judge} calls.pb || exit; done; done
// EXPECT: steps > 200 and near(ms("[suspended] < naps < afterwards"), nap_ms, 0.1)
#include <ucontext.h>

#include <csetjmp>
#include <csignal>
#include <cstring>

#include "task.h"
#include "truth.h"

constexpr greg_t kTrapFlag = 0x100;

struct Parks : std::suspend_always {
  std::coroutine_handle<>& parked;

  void await_suspend(std::coroutine_handle<> waiter) const { parked = waiter; }
};
std::coroutine_handle<> stepped, other;
volatile int steps_left = 0;
bool jumps = false;
sigjmp_buf landing;

Lazy waits(std::coroutine_handle<>& parked) {
  for (;;) co_await Parks{{}, parked};
}
[[nexus::profile("cpu.pb")]] Lazy by_cpu(std::vector<Lazy>& tasks) { co_await WhenAll(tasks); }
[[nexus::profile("wall.pb", "slower_than=1s")]] Lazy by_wall(std::vector<Lazy>& tasks) {
  co_await WhenAll(tasks);
}

void on_trap(int /*signal*/, siginfo_t* /*info*/, void* context) {
  greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  // A system call may block the signal, and the next trap would then kill the program.
  if (memcmp(reinterpret_cast<void*>(registers[REG_RIP]), "\x0f\x05", 2) == 0) {
    registers[REG_EFL] &= ~kTrapFlag;
    return;
  }
  steps_left = steps_left - 1;
  if (steps_left != 0) return;
  if (jumps) siglongjmp(landing, 1);
  other.resume();
  registers[REG_EFL] &= ~kTrapFlag;
}

// Returns whether the handler has had its turn.
OWN_FRAME bool interrupt_after(int steps) {
  steps_left = steps;
  if (sigsetjmp(landing, 1) != 0) return true;
  __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | kTrapFlag);
  stepped.resume();
  __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() & ~kTrapFlag);
  return steps_left == 0;
}

Lazy naps() { co_await Parks{{}, other}; }
[[nexus::profile("calls.pb", "clock=wall", "threads=caller")]] Detached afterwards() { co_await naps(); }

int main(int /*argc*/, char** argv) {
  jumps = strcmp(argv[2], "jumps") == 0;
  struct sigaction action{};
  action.sa_sigaction = on_trap;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGTRAP, &action, nullptr);
  int steps = 0;
  for (bool goes_on = true; goes_on;) {
    std::vector<Lazy> tasks;
    tasks.push_back(waits(stepped));
    tasks.push_back(waits(other));
    const Lazy call = strcmp(argv[1], "cpu") == 0 ? by_cpu(tasks) : by_wall(tasks);
    call.handle.resume();
    goes_on = interrupt_after(steps += 5);
    other.resume();
  }
  tell("steps", steps);

  afterwards();
  const double start = wall_ms();
  usleep(100'000);
  tell("nap_ms", wall_ms() - start);
  other.resume();
}
