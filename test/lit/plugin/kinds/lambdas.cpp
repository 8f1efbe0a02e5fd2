// RUN: %{check_calls} %s %{cxx} %{link} -std=c++23
#include "both.h"

namespace app {
auto global = []() BOTH { return 1; };  // calls: 1 app::lambda@LINE

template <class T>
T in_template(T value) {
  return [&]() BOTH { return value; }();  // calls: 2 app::in_template::lambda@LINE
}
}  // namespace app

int main(int one, char**) {
  REQUIRE(app::global() + app::in_template(1) + app::in_template(1L) == 3);

  auto counter = [n = 0]() BOTH mutable { return ++n; };  // calls: 2 main::lambda@LINE
  counter();
  REQUIRE(counter() == 2);

  const auto generic = [](auto value) BOTH { return value; };  // calls: 2 main::lambda@LINE
  REQUIRE(generic(one) + generic(one * 1.0) == 2);

  // The function that the pointer leads to only forwards, and does not count.
  int (*volatile pointer)() = []() BOTH { return 7; };  // calls: 1 main::lambda@LINE
  REQUIRE(pointer() == 7);

  [] [[nexus::profile("calls.pb"), nexus::trace]] () {}();  // calls: 1 main::lambda@LINE

  []() { []() BOTH {}(); }();  // calls: 1 main::lambda@LINE::lambda@LINE
}
