// The collector neither crashes nor loops, and keeps what it had. The program runs on.
// RUN: %{cxx} -O2 %s %{link} && export NEXUS_OPTIONS='flush_interval=1h trace_file=trace.json'
// RUN: for part in all blocks; do for byte in random 0 255; do rm -f work.pb trace.json; \
// RUN:   %{await} ./a.out $part $byte 2> said && grep overwritten said && %{judge} work.pb \
// RUN:   && %{check_trace} trace.json || exit; done; done
// EXPECT: stat("calls") == 5 and near(ms("before"), 100, 0.15)
#include <nexus/nexus.h>

#include <string_view>

#include "collector.h"

OWN_FRAME void before() { burn(20); }
OWN_FRAME void after() { burn(10); }

[[nexus::profile]] [[nexus::trace]] void work(void (*step)()) { step(); }

int main(int /*argc*/, char** argv) {
  for (int i = 0; i < 5; ++i) work(before);
  REQUIRE(nexus::flush());
  const SharedMemory memory = shared_memory();
  const bool is_random = std::string_view(argv[2]) == "random";
  const long fixed = strtol(argv[2], nullptr, 10);
  for (char* byte = memory.start + (std::string_view(argv[1]) == "all" ? 0 : sizeof(nexus::wire::Header));
       byte < memory.end; ++byte) {
    *byte = static_cast<char>(is_random ? random() : fixed);
  }
  for (int i = 0; i < 5; ++i) work(after);
}
