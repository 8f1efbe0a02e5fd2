// What a profiled coroutine awaits is inside it, in the order of awaiting, and nothing else is.
// RUN: %{cxx} -O2 -g -fPIC -shared -Wl,--no-undefined %S/Inputs/library.cpp -o libquery.so -fplugin-arg-nexus-debug=verify
// RUN: for level in -O0 -O2; do %{cxx} $level -g %s ./libquery.so %{link} -fplugin-arg-nexus-debug=verify && \
// RUN:   ./a.out > truth && %{judge} calls.pb || exit; done

// EXPECT: near(ms("[suspended] < read_row < query < chain"), read_row_ms, 0.05)
// EXPECT: all(s.stack[-1] == "chain" and s.labels["key"] == "text" for s in select("read_row"))
// EXPECT: all(s.lines[1] == f"library.cpp:{read_row_line:.0f}" for s in select("[suspended] < read_row"))
// EXPECT: near(ms("parse < read_row < query < chain", state="running"), parse_ms, 0.3)
// EXPECT: near(ms("blocks < read_row < query < chain", state="blocked"), blocks_ms, 0.3)

// EXPECT: near(ms("[suspended] < nested_leaf < nested < nests"), nests_ms, 0.05)
// EXPECT: near(ms("[suspended] < started_leaf < started < starts"), starts_ms, 0.05)
// EXPECT: near(ms("[suspended] < started_leaf < awaits_later"), awaits_later_ms, 0.05)
// EXPECT: near(ms("[suspended] < sleeps < is_given"), is_given_ms, 0.05)
// EXPECT: near(ms("[suspended] < sleeps < numbers < iterates"), iterates_ms, 0.05)
// EXPECT: near(ms("[suspended] < sleeps < fails < catches"), catches_ms, 0.05)
// EXPECT: near(ms("[suspended] < sleeps < recurses < recurses < recurses < goes_deep"), goes_deep_ms, 0.05)
// EXPECT: near(ms("[suspended] < hangs < is_cancelled"), is_cancelled_ms, 0.05)
// EXPECT: ms("[suspended] < hangs < never_ends") > 50

// Of several, the one that ends last has the wait, and all have their running time.
// EXPECT: ms("[suspended] < sleeps < first") == 0 and ms("[suspended] < sleeps < last < fans_out") > 100
// EXPECT: near(ms("works < first < fans_out", state="running"), first_ms, 0.4)

// EXPECT: ms("unrelated") == 0 and ms("sleeps", function="spawns") == 0 and ms("audit") == 0
// EXPECT: ms("wakes", "works") == 0 and near(ms("works < is_woken", state="running"), is_woken_ms, 0.4)

// One file has a wait once, and another has it from its own function on.
// EXPECT: ms("inner") < 1.05 * outer_ms and near(ms("[suspended] < sleeps < elsewhere < inner < outer"), elsewhere_ms, 0.05)
// RUN: %{judge} elsewhere.pb ELSEWHERE
// ELSEWHERE: near(ms("[suspended] < sleeps < elsewhere"), elsewhere_ms, 0.05) and ms("inner") == 0

// EXPECT: all(near(ms(function=name), stat("total_ns", name) / 1e6, 0.1) for name in ["chain", "fans_out", "spawns", "wakes", "iterates"])

// The library needs no runtime.
// RUN: %{cxx} -O0 -DALONE %S/Inputs/library.cpp -o alone && ./alone | grep -q blocks_ms
#include <nexus/nexus.h>

#include "event_loop.h"
#include "task.h"

#define PROFILED [[nexus::profile("calls.pb", "clock=wall", "threads=caller")]]

extern EventLoop loop;
Lazy query();

class Timed {
 public:
  explicit Timed(const char* name) : name_(name) {}
  Timed(const Timed&) = delete;
  Timed& operator=(const Timed&) = delete;
  ~Timed() { tell(name_, wall_ms() - start_); }

 private:
  const char* name_;
  double start_ = wall_ms();
};

OWN_FRAME double works() { return burn(60); }
Lazy sleeps(double ms) { co_await loop.sleep(ms); }

PROFILED Detached chain() {
  nexus::label("key", "text");
  co_await query();
}

Nesting nested_leaf() { co_await loop.sleep(60); }
Nesting nested() { co_await nested_leaf(); }
PROFILED Detached nests() {
  const Timed timed("nests_ms");
  co_await nested();
}

Started started_leaf(double ms) { co_await loop.sleep(ms); }
Started started() { co_await started_leaf(60); }
PROFILED Detached starts() {
  const Timed timed("starts_ms");
  co_await started();
}
PROFILED Detached awaits_later() {
  Started task = started_leaf(200);
  co_await loop.sleep(20);
  const Timed timed("awaits_later_ms");
  co_await task;
}

PROFILED Detached is_given(Lazy task) {
  const Timed timed("is_given_ms");
  co_await task;
}

Lazy numbers() {
  for (int i = 0; i < 3; ++i) {
    co_await sleeps(20);
    co_yield i;
  }
}
PROFILED Detached iterates() {
  const Timed timed("iterates_ms");
  for (Lazy generator = numbers(); !generator.handle.done();) co_await generator;
}

Lazy fails() {
  co_await sleeps(60);
  throw 1;
}
PROFILED Detached catches() {
  const double start = wall_ms();
  try {
    co_await fails();
  } catch (int) {
  }
  tell("catches_ms", wall_ms() - start);
}

Lazy recurses(int depth) { co_await (depth == 0 ? sleeps(60) : recurses(depth - 1)); }
PROFILED Detached goes_deep() {
  const Timed timed("goes_deep_ms");
  co_await recurses(2);
}

Lazy hangs() { co_await std::suspend_always(); }
PROFILED Started is_cancelled() { co_await hangs(); }
PROFILED Detached never_ends() { co_await hangs(); }

Lazy first() {
  co_await sleeps(20);
  tell("first_ms", works());
}
Lazy last() { co_await sleeps(600); }
PROFILED Detached fans_out() {
  std::vector<Lazy> tasks;
  tasks.push_back(last());
  tasks.push_back(first());
  co_await WhenAll(tasks);
}

Detached unrelated() {
  co_await loop.sleep(5);
  burn(30);
}
Lazy audit() {
  burn(30);
  co_await sleeps(10);
  burn(30);
}
PROFILED Detached spawns() {
  unrelated();
  spawn(audit());
  co_await loop.sleep(200);
}

struct Parks : std::suspend_always {
  static inline std::coroutine_handle<> parked;

  void await_suspend(std::coroutine_handle<> waiter) const { parked = waiter; }
};
PROFILED Detached is_woken() {
  co_await Parks();
  tell("is_woken_ms", works());
}
PROFILED Detached wakes() {
  co_await loop.sleep(100);
  Parks::parked.resume();
}

[[nexus::profile("elsewhere.pb", "clock=wall", "threads=caller")]] Lazy elsewhere() {
  const Timed timed("elsewhere_ms");
  co_await sleeps(60);
}
PROFILED Lazy inner() { co_await elsewhere(); }
PROFILED Detached outer() {
  const double start = wall_ms();
  co_await inner();
  tell("outer_ms", wall_ms() - start);
}

int main() {
  never_ends();
  for (Detached (*call)() :
       {chain, nests, starts, awaits_later, iterates, catches, goes_deep, fans_out, spawns}) {
    call();
    loop.run();
  }
  is_given(sleeps(60));
  is_woken();
  wakes();
  outer();
  loop.run();
  const Started cancelled = is_cancelled();
  const Timed timed("is_cancelled_ms");
  usleep(60'000);
}
