// RUN: %{check_calls} %s %{cxx} %{link}
#include "../Inputs/task.h"
#include "both.h"

struct Local {
  BOTH ~Local() { asm volatile(""); }  // calls: 1 Local::~Local
};

BOTH Task generator() {  // calls: 1 generator
  co_yield 1;
}

BOTH Task abandoned() {  // calls: 1 abandoned
  const Local local;
  co_yield 1;
  REQUIRE(false);
}

BOTH Task failing() {  // calls: 1 failing
  throw 1;
  co_return;
}

struct Declines : std::suspend_always {
  static bool await_suspend(std::coroutine_handle<>) { return false; }
};
struct Throws : std::suspend_always {
  static void await_suspend(std::coroutine_handle<>) { throw 1; }
};
struct Transfers : std::suspend_always {
  static std::coroutine_handle<> await_suspend(std::coroutine_handle<> self) { return self; }
};

BOTH Eager never_waits() {  // calls: 1 never_waits
  co_await Declines();
  try {
    co_await Throws();
  } catch (int) {
  }
  co_await Transfers();
}

struct Poisoned {
  struct promise_type {
    std::suspend_never initial_suspend() noexcept { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    Poisoned get_return_object() { return {}; }
    void unhandled_exception() { throw; }
    static void operator delete(void* frame, std::size_t size) {
      for (std::size_t i = 0; i < size; ++i) static_cast<volatile char*>(frame)[i] = 1;
      ::operator delete(frame);
    }
  };
};

BOTH Poisoned fails_at_once() {  // calls: 1 fails_at_once
  throw 1;
  co_return;
}

int main() {
  const Task whole = generator();
  while (!whole.handle.done()) whole.handle.resume();
  whole.handle.destroy();
  // CHECK: enter generator
  // CHECK-NEXT: suspend generator
  // CHECK-NEXT: resume generator
  // CHECK-NEXT: suspend generator
  // CHECK-NEXT: resume generator
  // CHECK-NEXT: exit generator

  const Task half = abandoned();
  half.handle.resume();
  half.handle.destroy();
  // CHECK-NEXT: enter abandoned
  // CHECK-NEXT: suspend abandoned
  // CHECK-NEXT: resume abandoned
  // CHECK-NEXT: suspend abandoned
  // CHECK-NEXT: resume abandoned
  // CHECK-NEXT:   enter Local::~Local
  // CHECK-NEXT:   exit Local::~Local
  // CHECK-NEXT: exit abandoned

  const Task failed = failing();
  try {
    failed.handle.resume();
  } catch (int) {
  }
  failed.handle.destroy();
  // CHECK-NEXT: enter failing
  // CHECK-NEXT: suspend failing
  // CHECK-NEXT: resume failing
  // CHECK-NEXT: throw failing

  never_waits();
  // CHECK-NEXT: enter never_waits
  // CHECK-NEXT: suspend never_waits
  // CHECK-NEXT: resume never_waits
  // CHECK-NEXT: suspend never_waits
  // CHECK-NEXT: resume never_waits
  // CHECK-NEXT: suspend never_waits
  // CHECK-NEXT: resume never_waits
  // CHECK-NEXT: exit never_waits

  // The frame is freed while the exception is on its way.
  try {
    fails_at_once();
  } catch (int) {
  }
  // CHECK-NEXT: enter fails_at_once
  // CHECK-NEXT: throw fails_at_once
  // CHECK-NOT:{{.+}}
}
