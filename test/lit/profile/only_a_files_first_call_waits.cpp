// A thousand functions that share a file write it once, and not once each.
// RUN: %{cxx} -O1 %s %{link} && NEXUS_OPTIONS='flush_interval=1h debug=log' ./a.out 2> log
// RUN: test $(grep -c 'wrote .*/all.pb' log) = 2 && %{calls} all.pb | awk '{ sum += $1 } END { exit sum != 1000 }'
#include <initializer_list>
#include <utility>

#include "truth.h"

template <int Number>
[[nexus::profile("all.pb")]] void step() {
  REQUIRE((access("all.pb", F_OK) == 0) == (Number != 0));
}

template <int... Numbers>
void run(std::integer_sequence<int, Numbers...> /*numbers*/) {
  for (const auto function : {step<Numbers>...}) function();
}

int main() { run(std::make_integer_sequence<int, 1000>()); }
