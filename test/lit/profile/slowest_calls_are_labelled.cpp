// Each of the ten slowest calls has its own samples under its rank, though the ranks change from write to write.
// RUN: %{cxx} -O2 %s %{link} -o app && NEXUS_OPTIONS=flush_interval=20ms ./app > truth
// RUN: %{python} %S/Inputs/check_slowest.py handle.pb
// RUN: nexus run -o run.pb ./app > truth && %{python} %S/Inputs/check_slowest.py run.pb

#include <utility>

#include "truth.h"

template <int Number>
OWN_FRAME void request(int ms) {
  // The amount differs, so that no linker folds two of these into one.
  spin(Number);
  const timespec pause{0, ms * 1'000'000L};
  nanosleep(&pause, nullptr);
}

[[nexus::profile("slower_than=5ms")]] void handle(void (*work)(int), int ms) { work(ms); }

template <int... Numbers>
void handle_all(std::integer_sequence<int, Numbers...> /*numbers*/) {
  // The last and slowest call stays open through several writes, at first outside the ten slowest.
  constexpr int kMs[] = {40, 10, 70, 25, 55, 85, 20, 100, 35, 65, 50, 80, 30, 200};
  const auto timed = [](int number, void (*work)(int), int ms) {
    const double start = wall_ms();
    handle(work, ms);
    printf("request<%d> %f\n", number, wall_ms() - start);
  };
  (timed(Numbers, request<Numbers>, kMs[Numbers]), ...);
}

int main() {
  // A first call also waits for the collector, which the program's own measure would include.
  handle([](int /*ms*/) {}, 0);
  handle_all(std::make_integer_sequence<int, 14>());
}
