// A wait of seconds is in the file while it lasts, and gets its waker as it ends. libc++ times out and resumes it meanwhile.
// A scope macro is in no table, so the hooks come with the first call.
// REQUIRES: libc++
// RUN: clang++ -std=c++20 -stdlib=libc++ -O2 %{includes} %s %{link} && ./a.out > truth
// RUN: %{judge} meanwhile.pb MEANWHILE && %{judge} wait.pb
// MEANWHILE: ms("handle") > 0.8 * first_ms and ms("[woken by]") == 0
// EXPECT: near(ms("first", "[woken by]"), first_ms, 0.1) and near(ms("second", "[woken by]"), second_ms, 0.1)
// EXPECT: near(ms(), stat("total_ns") / 1e6, 0.02)
#include <nexus/nexus.h>

#include <filesystem>
#include <latch>
#include <thread>

#include "truth.h"

[[gnu::always_inline]] inline void sleep_as(const char* name, int ms) {
  const double start = wall_ms();
  usleep(ms * 1000);
  tell(name, wall_ms() - start);
}
OWN_FRAME void first() { sleep_as("first_ms", 1500); }
OWN_FRAME void second() { sleep_as("second_ms", 1000); }

OWN_FRAME void handle() {
  NEXUS_PROFILE_SCOPE("wait.pb", "waits=on");
  std::latch done(1);
  std::thread waker([&] {
    first();
    REQUIRE(nexus::flush());
    std::filesystem::copy_file("wait.pb", "meanwhile.pb");
    second();
    done.count_down();
  });
  done.wait();
  waker.join();
}

int main() { handle(); }
