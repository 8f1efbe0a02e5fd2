// A frame that the compiler elides without the plugin is elided with it, and its coroutine is still followed.
// RUN: %{cxx} -O2 -fplugin-arg-nexus-disable %s -o plain && ./plain | grep frames > expected
// RUN: %{cxx} -O2 -g %s %{link} && ./a.out > truth && grep frames truth | diff expected - && %{judge} calls.pb
// EXPECT: frames <= (2 if elides_awaited else 3) and near(ms("[suspended] < leaf < middle < request"), waited_ms, 0.1)
#include "task.h"
#include "truth.h"

int frames = 0;
std::coroutine_handle<> parked;

void* operator new(size_t size) {
  ++frames;
  return malloc(size);
}
void operator delete(void* memory) noexcept { free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { free(memory); }

struct Parks : std::suspend_always {
  void await_suspend(std::coroutine_handle<> waiter) const { parked = waiter; }
};

Lazy steps() { co_await Parks(); }
// Any Clang elides a frame that its caller destroys before it returns.
OWN_FRAME void runs_whole() {
  const Lazy task = steps();
  task.handle.resume();
  task.handle.resume();
}

Lazy leaf() {
  runs_whole();
  co_await Parks();
}
Lazy middle() { co_await leaf(); }
// A profiled function is never inlined, so its own frame stays.
[[nexus::profile("calls.pb", "clock=wall", "threads=caller"), gnu::noinline]] Lazy request() {
  co_await middle();
}

int main() {
  const Lazy call = request();
  call.handle.resume();
  const double start = wall_ms();
  usleep(100'000);
  tell("waited_ms", wall_ms() - start);
  parked.resume();
  tell("frames", frames);
  tell("elides_awaited", __has_cpp_attribute(clang::coro_await_elidable));
}
