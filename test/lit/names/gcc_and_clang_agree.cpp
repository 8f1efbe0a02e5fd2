// Functions that are local to their file get the same names from both compilers, inlined or not.
// RUN: %{cxx} -O2 -g %s %{link} && ./a.out && %{judge} work.pb
// RUN: g++ -std=c++20 -O2 -g %{includes} -w %s -o gcc.out && nexus run -o gcc.pb ./gcc.out
// RUN: %{judge} gcc.pb
// EXPECT: ms("(anonymous namespace)::Reader::run < work") > 0 and ms("(anonymous namespace)::Writer::run < work") > 0
// EXPECT: ms("work(unsigned long)::$_0::operator() < work") > 0 and ms("work(unsigned long)::$_1::operator() < work") > 0
// EXPECT: ms("work(unsigned long)::$_2::operator()<int> < app::repeat<work(unsigned long)::$_2, 3u, true>") > 0
// EXPECT: ms("app::Box<std::pair<char const*, long>, (anonymous namespace)::Reader>::put < work") > 0
// EXPECT: ms("in_header(int)::'lambda'(int)::operator() < in_header") > 0 and ms("app::helper < work") > 0
// EXPECT: ms("app::exported_task") > 0 and ms("app::local_task") > 0
// EXPECT: ms("app::Box<int, int>::fit<long>") > 0 and ms("_Z*") == 0
// So every function of one profile is in the other.
// RUN: nexus convert work.pb -o clang.folded && nexus convert gcc.pb -o gcc.folded
// RUN: for compiler in clang gcc; do sed 's/ [0-9]*$//' $compiler.folded | tr ';' '\n' \
// RUN:   | grep -E 'app::|anonymous|operator\(\)' | grep -vE 'Task::|^nexus::' | sort -u > $compiler.names; done
// RUN: diff clang.names gcc.names
#include <coroutine>
#include <utility>

#include "truth.h"

#define INLINED __attribute__((always_inline))
constexpr double kMs = 25;

namespace {
struct Reader {
  INLINED void run() { burn(kMs); }
};
struct Writer {
  INLINED void run() { burn(kMs); }
};
}  // namespace

INLINED inline void in_header(int number) {
  [](int /*number*/) INLINED { burn(kMs); }(number);
}

namespace app {
template <class Wide, class Narrow>
concept Holds = sizeof(Wide) >= sizeof(Narrow);

template <class Key, class Value>
struct Box {
  INLINED void put(const Key& /*key*/) { burn(kMs); }
  template <Holds<Key> Wide>
  OWN_FRAME void fit(Wide /*value*/) {
    burn(kMs);
  }
};

template <class Step, unsigned Count, bool Twice>
OWN_FRAME void repeat(Step step) {
  step(1);
}

INLINED static inline void helper() { burn(kMs); }

struct Task {
  // NOLINTNEXTLINE(readability-identifier-naming)
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<> handle;
};

OWN_FRAME Task exported_task(long /*number*/) {
  burn(kMs);
  co_return;
}
OWN_FRAME static Task local_task() {
  burn(kMs);
  co_return;
}
}  // namespace app

[[nexus::profile]] OWN_FRAME void work(unsigned long /*number*/) {
  Reader().run();
  Writer().run();
  []() INLINED { burn(kMs); }();
  [](long /*number*/) __attribute__((noinline)) { burn(kMs); }(1);
  const auto generic = [](auto /*number*/) INLINED { burn(kMs); };
  app::repeat<std::remove_const_t<decltype(generic)>, 3, true>(generic);
  app::Box<std::pair<const char*, long>, Reader>().put({});
  app::Box<int, int>().fit(1L);
  in_header(1);
  app::helper();
  app::exported_task(1).handle.resume();
  app::local_task().handle.resume();
  asm volatile("");
}

int main() { work(1); }
