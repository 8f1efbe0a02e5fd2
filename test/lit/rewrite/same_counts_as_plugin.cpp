// DEFINE: %{flags} = -std=c++20 -I%S/Inputs %{includes} -Wall -Wextra -Wshadow -Wpedantic -Werror
// RUN: %{check_calls} %s %{cxx} %{flags} %{link} -fplugin-arg-nexus-trace='*by_glob*' -fplugin-arg-nexus-profile='*by_glob*'

// The copy builds with the flags of the original, which stays as it is.
// RUN: cat %s %S/Inputs/shop/*.h > before.txt
// RUN: nexus-rewrite --root %S -o copy --trace '*by_glob*' --profile '*by_glob*' %s -- %{flags}
// RUN: cat %s %S/Inputs/shop/*.h | cmp - before.txt
// RUN: g++ -O0 %{flags} copy/same_counts_as_plugin.cpp %{link} && %{check_calls} %s

// RUN: nexus-rewrite --trace '*by_glob*' --profile '*by_glob*' --compile g++ -O2 %{flags} %s %{link} && %{check_calls} %s
#include <shop/cart.h>
#include <shop/price.h>

#include <string_view>

// calls: 1 shop::Cart::Cart
// calls: 1 shop::Cart::~Cart
// calls: 3 shop::Cart::operator+=
// calls: 4 shop::with_tax

int shop::Cart::total() const { return cents_; }  // calls: 1 shop::Cart::total

[[using nexus: profile("calls.pb"), trace]] static void fail() { throw 1; }  // calls: 1 fail

__attribute__((nexus_profile, nexus_trace("emit"))) static int recover() try {  // calls: 1 recover
  fail();
  return 0;
} catch (int number) {
  return number;
}

namespace {
int picked_by_glob() {        // calls: 1 picked_by_glob
  return [] { return 1; }();  // calls: 1 picked_by_glob::lambda@LINE
}
}  // namespace

static_assert(__LINE__ == 38 && std::string_view(__FILE__).ends_with("rewrite/same_counts_as_plugin.cpp"));

COUNTED int main() {  // calls: 1 main
  shop::Cart cart;
  const auto add = [&](auto cents) NEXUS_PROFILE() NEXUS_TRACE() {  // calls: 3 main::lambda@LINE
    cart += cents;
  };
  for (int i = 0; i < 3; ++i) add(100);
  const bool is_right = cart.total() == 360 && shop::with_tax(5.0) == 6 && recover() + picked_by_glob() == 2;
  return is_right ? 0 : 1;
}
// CHECK: enter main
// CHECK:   enter recover
// CHECK-NEXT:     enter fail
// CHECK-NEXT:     throw fail
// CHECK-NEXT:   exit recover
