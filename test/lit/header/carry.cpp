// carry() passes arguments and results through as they are, whether or not Nexus is disabled.
// RUN: g++ -std=c++11 %{includes} %s %{link} && ./a.out
// RUN: clang++ -std=c++20 -DNEXUS_DISABLE %{includes} %s && ./a.out
#include <nexus/nexus.h>

#include <functional>
#include <memory>

#include "both.h"

struct MoveOnly {
  std::unique_ptr<int> value;
  int& operator()(std::unique_ptr<int> more) { return *value += *more; }
};

int main() {
  // NOLINTBEGIN(modernize-make-unique): this is C++11
  auto sum = nexus::carry(MoveOnly{std::unique_ptr<int>(new int(1))});
  sum(std::unique_ptr<int>(new int(2))) += 10;
  REQUIRE(sum(std::unique_ptr<int>(new int(3))) == 16);
  // NOLINTEND(modernize-make-unique)

  int counter = 0;
  const std::function<void(int&)> copied = nexus::carry([](int& number) { ++number; });
  copied(counter);
  auto stateful = nexus::carry([counter]() mutable { return ++counter; });
  stateful();
  REQUIRE(stateful() == 3 && counter == 1);
}
