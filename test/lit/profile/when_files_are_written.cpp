// RUN: %{cxx} -O2 %s %{link}
// RUN: NEXUS_OPTIONS='flush_interval=1h first_write@lazy=async' ./a.out
// RUN: %{calls} after_first.pb | grep -x '1 work' && %{calls} after_more.pb | grep -x '1 work'
// RUN: %{calls} after_flush.pb | grep -x '3 work' && %{calls} work.pb | grep -x '5 work'
// RUN: rm *.pb && NEXUS_OPTIONS=flush_interval=20ms ./a.out periodic
// RUN: test "$(ls -A)" = "$(printf 'a.out\nwork.pb')"
#include <nexus/nexus.h>
#include <sys/stat.h>

#include <filesystem>

#include "truth.h"

[[nexus::profile]] void work() { burn(1); }
[[nexus::profile]] void lazy() {}

[[nexus::profile]] void nested() {}
[[nexus::profile]] void around() {
  nested();
  REQUIRE(!std::filesystem::exists("nested.pb"));
}

off_t size_of_profile() {
  struct stat status{};
  REQUIRE(stat("work.pb", &status) == 0);
  return status.st_size;
}

// A destructor's call comes after main, and is still in time.
const struct Last {
  ~Last() { work(); }
} last;

int main(int argc, char** /*argv*/) {
  work();
  if (argc > 1) {
    const off_t first = size_of_profile();
    for (int i = 0; size_of_profile() == first; ++i) {
      REQUIRE(i < 10'000);
      work();
    }
    return 0;
  }
  std::filesystem::copy_file("work.pb", "after_first.pb");
  work();
  work();
  std::filesystem::copy_file("work.pb", "after_more.pb");
  lazy();
  REQUIRE(!std::filesystem::exists("lazy.pb"));
  REQUIRE(nexus::flush());
  REQUIRE(std::filesystem::exists("lazy.pb"));
  std::filesystem::copy_file("work.pb", "after_flush.pb");
  around();
  work();
}
