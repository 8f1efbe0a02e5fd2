// traced_requests CALLS: traced calls in requests of a thousand, of which one in 10,000 is slow.
#include <unistd.h>

#include <string>

#include "point.h"

[[nexus::profile("requests.pb", "slower_than=20ms")]] void request(bool is_slow) {
  for (int i = 0; i < 1000; ++i) point();
  if (is_slow) usleep(20'000);
}

int main(int /*argc*/, char** argv) {
  for (long left = std::stol(argv[1]) / 1000; left > 0; --left) request(left % 10'000 == 1);
}
