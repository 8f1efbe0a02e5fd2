// Counted code runs where little else could, and its work arrives however it was compiled and linked.
// REQUIRES: lld, compiler-rt
// DEFINE: %{counted} = %{cxx} -O2 -fplugin-arg-nexus-count -fplugin-arg-nexus-debug=verify
// DEFINE: %{runs} = rm -f *.pb && timeout 60 ./a.out && %{judge} work.pb
// RUN: %{counted} -c -fPIC %s -o counted.o
// RUN: clang++ counted.o %{link} -Wl,--gc-sections && %{runs}
// RUN: clang++ counted.o -static %{link} && %{runs}
// RUN: clang++ counted.o -shared -fuse-ld=lld -Wl,-z,now %{link} -o libearly.so
// RUN: clang -x c /dev/null -L. -learly -Wl,-rpath,. && %{runs}
// RUN: for lto in full thin; do %{counted} -flto=$lto -fuse-ld=lld -DLTO %s %{link} && %{runs} || exit; done
// RUN: for sanitizer in address,undefined thread; do \
// RUN:   %{counted} -fsanitize=$sanitizer -DSANITIZED %s %{link} && %{runs} || exit; done
// EXPECT: stat("calls") == 1 and stat("work") > 10_000_000 and near(total("work"), stat("work"), 0.05)
// EXPECT: total("work", "ping") > 0
#include <sys/mman.h>
#include <sys/time.h>
#include <ucontext.h>

#include <atomic>
#include <csignal>
#include <thread>

namespace {

volatile unsigned sink;

[[gnu::noinline]] double spin(int rounds, double value = 1) {
  for (int i = 0; i < rounds; ++i) {
    value = (value * 0.5) + 1;
    sink = i;
  }
  return value;
}

// LLVM 19's LTO crashes on this ifunc, also without the plugin.
#if defined(SANITIZED) || defined(LTO)
int chosen() { return 0; }
#else
// This runs before the thread has storage of its own.
int right() { return 0; }
int wrong() { return 1; }
using Choice = int (*)();
extern "C" Choice resolve() { return spin(100'000) == 2 ? right : wrong; }
[[gnu::ifunc("resolve")]] int chosen();
#endif

#ifdef SANITIZED
int bare() { return 7; }
bool fiber_survives() { return true; }
#else
#ifdef __x86_64__
[[gnu::naked]] int bare() { asm("mov $7, %eax; ret"); }
#else
[[gnu::naked]] int bare() { asm("mov w0, 7; ret"); }
#endif

ucontext_t fiber;
ucontext_t host;
bool fiber_was_right = true;

void run_fiber() {
  for (;;) {
    for (int i = 0; i < 1000; ++i) fiber_was_right &= spin(100) == 2;
    swapcontext(&fiber, &host);
  }
}

// It has 1 KB of stack above a guard page, and changes threads.
bool fiber_survives() {
  constexpr size_t kPage = 1 << 16;
  auto* memory = static_cast<char*>(mmap(nullptr, 2 * kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(memory + kPage, kPage, PROT_READ | PROT_WRITE);
  getcontext(&fiber);
  fiber.uc_stack = {memory + kPage, 0, 1024};
  makecontext(&fiber, run_fiber, 0);
  // The loader binds the function on this stack, and not on the fiber's.
  swapcontext(&host, &host);
  for (int turn = 0; turn < 3; ++turn) {
    swapcontext(&host, &fiber);
    std::thread([] { swapcontext(&host, &fiber); }).join();
  }
  return fiber_was_right;
}
#endif

int (*volatile pointer)() = chosen;
// ThreadSanitizer holds signals back until an atomic operation or a call of libc.
std::atomic<int> handled;

void handle(int /*signal*/) { handled += spin(3000) == 2 ? 1 : 0; }

}  // namespace

// Without their tail calls, these would overflow the stack.
int pong(int left);
[[gnu::noinline]] int ping(int left) { return left > 0 ? pong(left - 1) : static_cast<int>(sink); }
[[gnu::noinline]] int pong(int left) { return left > 0 ? ping(left - 1) : static_cast<int>(sink); }

[[nexus::profile("work.pb")]] bool work() {
#ifdef SANITIZED
  for (int i = 0; i < 5000; ++i) sink = ping(1000);
#else
  sink = ping(10'000'000);
#endif
  std::signal(SIGALRM, handle);
  itimerval often{{0, 100}, {0, 100}};
  setitimer(ITIMER_REAL, &often, nullptr);
  bool is_right = true;
  while (handled < 200) is_right &= spin(100) == 2;
  often = {};
  setitimer(ITIMER_REAL, &often, nullptr);
  return is_right && fiber_survives();
}

int main() { return work() && bare() == 7 ? pointer() : 1; }
