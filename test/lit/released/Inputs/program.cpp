// Release 0.1.0 wrote the files in 0.1.0/ as it ran this program. They never change.
#include <nexus/nexus.h>

#include <coroutine>

struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<> handle;
};

[[nexus::trace]] [[gnu::noinline]] void step() {
  for (long i = 0; i < 40'000'000; ++i) asm volatile("");
}

[[nexus::trace("emit")]] void fails() { throw 1; }
[[nexus::trace("none")]] void dormant() { step(); }
[[nexus::profile("work.pb")]] [[nexus::trace]] Task pauses() { co_await std::suspend_always{}; }

[[nexus::profile("work.pb", "threads=caller")]] void work() { nexus::carry(step)(); }

int main() {
  for (int i = 0; i < 3; ++i) work();
  pauses().handle.resume();
  nexus::pause();
  dormant();
  nexus::resume();
  try {
    NEXUS_PROFILE_SCOPE("work.pb");
    NEXUS_TRACE_SCOPE("block");
    fails();
  } catch (int) {
    return nexus::flush() ? 0 : 1;
  }
}
