// The event loop's own sleep is not the coroutine's as well, while a sleep in its body is. Waits count only while
// sampling is on, and a forked child starts its calls anew.
// RUN: %{cxx} -O2 -g %s %{link}
// RUN: ./a.out > truth && %{judge} serve.pb
// EXPECT: near(ms(), stat("total_ns") / 1e6, 0.08) and near(ms("[suspended]"), suspended_ms, 0.03)
// EXPECT: near(ms("blocks", state="blocked"), blocked_ms, 0.25)

// A range has the waits of its own time.
// RUN: ./a.out waits > truth && nexus convert --from 100ms --to 500ms serve.pb -o part.pb && %{judge} part.pb RANGE
// RANGE: 0.5 * 400 < ms("[suspended]") < 1.05 * 400

// RUN: ./a.out pauses > truth && %{judge} serve.pb PAUSED
// PAUSED: near(ms("[suspended]"), sampled_ms, 0.1) and stat("total_ns") / 1e6 > sampled_ms + 300
// RUN: env NEXUS_OPTIONS='delay=200ms duration=150ms' ./a.out waits && %{judge} serve.pb WINDOW
// WINDOW: 0 < ms("[suspended]") <= 151 and near(ms(), 150, 0.5)

// RUN: ./a.out forks > truth && %{judge} serve.*.pb CHILD
// CHILD: stat("calls") == 1 and near(ms("[suspended]"), child_ms, 0.2) and stat("total_ns") / 1e6 < child_ms + 250
#include <nexus/nexus.h>
#include <sys/wait.h>

#include <string_view>

#include "../plugin/Inputs/task.h"
#include "event_loop.h"

EventLoop loop;
double suspended_ms;
double blocked_ms;

OWN_FRAME void blocks() {
  const double start = wall_ms();
  usleep(20'000);
  blocked_ms += wall_ms() - start;
}

[[nexus::profile("serve.pb", "clock=wall", "threads=caller")]] Eager serve(int rounds, double wait_ms,
                                                                           bool works) {
  for (int round = 0; round < rounds; ++round) {
    if (works) burn(3);
    const double start = wall_ms();
    co_await loop.sleep(wait_ms);
    suspended_ms += wall_ms() - start;
    if (works && round % 3 == 0) blocks();
  }
}

void pause_meanwhile() {
  serve(1, 0, false);
  const double start = wall_ms();
  usleep(150'000);
  nexus::pause();
  const double paused = wall_ms();
  usleep(400'000);
  const double resumed = wall_ms();
  nexus::resume();
  usleep(150'000);
  loop.run();
  tell("sampled_ms", wall_ms() - start - (resumed - paused));
}

void fork_meanwhile() {
  serve(2, 300, false);
  if (fork() != 0) {
    int status = 0;
    REQUIRE(wait(&status) > 0 && status == 0);
    return;
  }
  loop.run();
  tell("child_ms", 300);
}

int main(int argc, char** argv) {
  const std::string_view mode = argc > 1 ? argv[1] : "";
  if (mode == "pauses") return pause_meanwhile(), 0;
  if (mode == "forks") return fork_meanwhile(), 0;
  serve(30, 20, mode != "waits");
  loop.run();
  tell("suspended_ms", suspended_ms);
  tell("blocked_ms", blocked_ms);
}
