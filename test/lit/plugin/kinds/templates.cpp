// RUN: %{check_calls} %s %{cxx} %{link}
#include "both.h"

template <class T>
BOTH T twice(T value) {  // calls: 3 twice
  return value + value;
}
template long twice(long);
// A specialization is a function of its own, so this one is not counted.
template <>
char twice(char value) {
  return value;
}

template <class T>
T only_specialized(T value) {
  return value;
}
template <>
BOTH int only_specialized(int value) {  // calls: 1 only_specialized
  return value;
}

template <class T>
struct Box {
  BOTH T get() const { return value; }  // calls: 2 Box::get
  T late() const;
  BOTH T early() const;
  template <class U>
  BOTH U as() const {  // calls: 2 Box::as
    return static_cast<U>(value);
  }
  BOTH explicit operator T() const { return value; }  // calls: 2 Box::operator T
  BOTH friend T unbox(Box box) { return box.value; }  // calls: 1 unbox
  T value;
};

// Instantiates the declaration of late() before its attribute is seen.
constexpr Box<int> kBox{1};

template <class T>
BOTH T Box<T>::late() const {  // calls: 1 Box::late
  return value;
}
template <class T>
T Box<T>::early() const {  // calls: 1 Box::early
  return value;
}

template <class... Numbers>
BOTH auto sum(Numbers... numbers) {  // calls: 2 sum
  return (numbers + ...);
}
BOTH auto abbreviated(auto value) { return value; }  // calls: 1 abbreviated

BOTH constexpr int square(int n) { return n * n; }  // calls: 1 square
static_assert(square(3) == 9);

int main(int count, char**) {
  const Box<double> other{2};
  REQUIRE(twice(1) + twice(1L) + twice(1.0) == 6 && twice('a') == 'a');
  REQUIRE(only_specialized(1) + only_specialized(1L) == 2);
  REQUIRE(kBox.get() + other.get() + kBox.as<long>() + other.as<int>() == 6);
  REQUIRE(static_cast<int>(kBox) + static_cast<double>(other) == 3);
  REQUIRE(kBox.late() + kBox.early() + unbox(kBox) == 3);
  REQUIRE(sum(1, 2) + sum(1, 2, 3) == 9 && abbreviated(1) == 1 && square(count) == 1);
}
