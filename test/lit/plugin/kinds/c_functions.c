// RUN: %{check_calls} %s %{cc} %{link}
// RUN: %{check_calls} %s %{cc} %{link} -fexceptions -std=gnu11
#include <stdarg.h>

#include "both.h"

[[nexus::profile("calls.pb", "hz=100"), nexus::trace("emit")]] int standard(void) {  // calls: 1 standard
  return 1;
}

BOTH static int prototyped(int n);
static int prototyped(int n) { return n; }  // calls: 2 prototyped

BOTH double variadic(int count, ...) {  // calls: 1 variadic
  va_list arguments;
  va_start(arguments, count);
  double sum = 0;
  for (int i = 0; i < count; ++i) sum += va_arg(arguments, int) * va_arg(arguments, double);
  va_end(arguments);
  return sum;
}

BOTH int variable_length(int n) {  // calls: 1 variable_length
  volatile int numbers[n];
  numbers[n - 1] = prototyped(n);
  return numbers[n - 1];
}

BOTH inline int inlined(void) { return 3; }  // calls: 1 inlined
extern int inlined(void);

BOTH int renamed(void) __asm__("another_symbol");
int renamed(void) { return 4; }  // calls: 1 renamed

__attribute__((weak)) BOTH int replaceable(void) { return 5; }  // calls: 1 replaceable

int main(void) {
  REQUIRE(standard() + prototyped(2) + inlined() + renamed() + replaceable() == 15);
  REQUIRE(variadic(2, 1, 0.5, 3, 2.0) == 6.5 && variable_length(100) == 100);
  return 0;
}
