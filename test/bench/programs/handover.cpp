// Two threads on one core hand a byte back and forth through pipes.
#include <unistd.h>

#include <thread>

#include "turns.h"

int main() {
  int there[2];
  int back[2];
  if (pipe(there) != 0 || pipe(back) != 0) return 1;
  const std::jthread other([&] {
    move_to_core();
    for (char byte = 0; read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1;) {
    }
  });
  const auto hand_over = [&] {
    uint64_t trips = 0;
    for (char byte = 0; trips < 4'000 && write(there[1], &byte, 1) == 1 && read(back[0], &byte, 1) == 1;)
      ++trips;
    return trips;
  };
  take_turns({{"handover", hand_over}});
  close(there[1]);
}
