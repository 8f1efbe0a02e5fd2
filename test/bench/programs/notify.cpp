// Notifies a condition variable that nobody waits on. Its argument is how often in a turn.
#include <condition_variable>

#include "turns.h"

namespace {

[[nexus::profile("notify.pb", "slower_than=1s"), gnu::noinline]] uint64_t notify(
    std::condition_variable& condition, int count) {
  for (int each = 0; each < count; ++each) condition.notify_one();
  return static_cast<uint64_t>(count);
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const int count = std::stoi(argv[1]);
  std::condition_variable condition;
  take_turns({{"notify", [&] { return notify(condition, count); }}});
}
