// RUN: %{check_calls} %s %{cxx} %{link}
#include "both.h"

namespace shapes {
inline namespace v2 {

struct Base {
  virtual ~Base() = default;
  BOTH virtual int area() const = 0;
};
int Base::area() const { return 1; }  // calls: 1 shapes::Base::area

struct Named {
  virtual ~Named() = default;
  virtual Named* self() = 0;
  virtual Named* variadic(int, ...) = 0;
  virtual void variadic_void(int, ...) = 0;
};

struct [[gnu::abi_tag("tag")]] Square : Base, Named {
  BOTH int area() const override { return side * side * Base::area(); }  // calls: 1 shapes::Square::area
  // Reached through a thunk that adjusts `this` and the result.
  BOTH Square* self() override { return this; }  // calls: 1 shapes::Square::self
  // This thunk is a copy of the body; the next one jumps.
  BOTH Square* variadic(int, ...) override { return this; }  // calls: 1 shapes::Square::variadic
  BOTH void variadic_void(int, ...) override {}              // calls: 1 shapes::Square::variadic_void
  BOTH static int corners() { return 4; }                    // calls: 3 shapes::Square::corners
  BOTH int declared_only_here();
  int defined_only_there();

  BOTH int operator()(int factor) const { return side * factor; }  // calls: 1 shapes::Square::operator()
  BOTH Square& operator+=(int more) {                              // calls: 2 shapes::Square::operator+=
    side += more;
    return *this;
  }
  BOTH explicit operator bool() const { return side != 0; }        // calls: 1 shapes::Square::operator bool
  BOTH friend bool operator==(const Square& a, const Square& b) {  // calls: 1 shapes::operator==
    return a.side == b.side;
  }

  int side = 2;
};

int Square::declared_only_here() { return 5; }       // calls: 1 shapes::Square::declared_only_here
BOTH int Square::defined_only_there() { return 6; }  // calls: 1 shapes::Square::defined_only_there

}  // namespace v2
}  // namespace shapes

namespace {
BOTH int overloaded(int) { return 1; }     // calls: 1 overloaded(int)
BOTH int overloaded(double) { return 2; }  // calls: 1 overloaded(double)
}  // namespace

BOTH unsigned long long operator""_k(unsigned long long n) { return n * 1000; }  // calls: 1 operator""_k

// The promise would let the compiler merge or drop the calls.
[[gnu::const]] BOTH int promised(int n) { return n + 1; }  // calls: 3 promised

int main() {
  shapes::Square square;
  shapes::Base* volatile base = &square;
  shapes::Named* volatile named = &square;
  REQUIRE(base->area() == 4 && named->self() == named && named->variadic(1, 2) == named);
  named->variadic_void(1, 2);
  for (int i = 0; i < 3; ++i) REQUIRE(shapes::Square::corners() == 4 && promised(1) == 2);
  REQUIRE(square.declared_only_here() + square.defined_only_there() == 11);
  (square += 1) += 2;
  REQUIRE(square(2) == 10 && square && square == *static_cast<shapes::Square*>(base));
  REQUIRE(overloaded(1) + overloaded(1.0) == 3 && 2_k == 2000);

  struct Local {
    BOTH static int get() { return 0; }  // calls: 1 main::Local::get
  };
  return Local::get();
}
