// RUN: %{check_calls} %s %{cxx} %{link}
#include "both.h"

struct Other {};

[[noreturn]] BOTH void thrower() { throw 1; }  // calls: 6 thrower
BOTH void no_handler() { thrower(); }          // calls: 1 no_handler

// The unwinder would pass this frame without stopping.
BOTH void wrong_handler() {  // calls: 1 wrong_handler
  try {
    thrower();
  } catch (const Other&) {
  }
}

BOTH void rethrows() {  // calls: 1 rethrows
  try {
    thrower();
  } catch (...) {
    throw;
  }
}

BOTH int try_block() try {  // calls: 1 try_block
  thrower();
} catch (int number) {
  return number;
}

struct Unwound {
  BOTH ~Unwound() { try_block(); }  // calls: 1 Unwound::~Unwound
};
BOTH void with_local() {  // calls: 1 with_local
  const Unwound local;
  thrower();
}

struct Member {
  Member() { thrower(); }
};
struct Owner {
  BOTH Owner() try : member() {  // calls: 1 Owner::Owner
  } catch (int) {
  }
  Member member;
};

void catching(void (*function)()) {
  try {
    function();
    REQUIRE(false);
  } catch (int) {
  }
}

int main() {
  catching(no_handler);
  // CHECK: enter no_handler
  // CHECK-NEXT:   enter thrower
  // CHECK-NEXT:   throw thrower
  // CHECK-NEXT: throw no_handler
  catching(wrong_handler);
  // CHECK-NEXT: enter wrong_handler
  // CHECK-NEXT:   enter thrower
  // CHECK-NEXT:   throw thrower
  // CHECK-NEXT: throw wrong_handler
  catching(rethrows);
  // CHECK-NEXT: enter rethrows
  // CHECK-NEXT:   enter thrower
  // CHECK-NEXT:   throw thrower
  // CHECK-NEXT: throw rethrows
  catching(with_local);
  // CHECK-NEXT: enter with_local
  // CHECK-NEXT:   enter thrower
  // CHECK-NEXT:   throw thrower
  // CHECK-NEXT:   enter Unwound::~Unwound
  // CHECK-NEXT:     enter try_block
  // CHECK-NEXT:       enter thrower
  // CHECK-NEXT:       throw thrower
  // CHECK-NEXT:     exit try_block
  // CHECK-NEXT:   exit Unwound::~Unwound
  // CHECK-NEXT: throw with_local
  catching([] { Owner(); });
  // CHECK-NEXT: enter Owner::Owner
  // CHECK-NEXT:   enter thrower
  // CHECK-NEXT:   throw thrower
  // CHECK-NEXT: throw Owner::Owner
}
