// A probe and a collector of different releases share only the first five fields of their memory. They say so once, at
// once, and the program runs on. This program plays each of the other sides in turn.
// RUN: %{cxx} -O2 %s %{link} && cp a.out stand_in && export COLLECTOR=$(which nexus)
//
// As a collector, it adds to the version that the probe wrote and then starts the real one. Adding 0 must do no harm.
// RUN: export NEXUS_OPTIONS=collector=$PWD/stand_in
// RUN: STEP=0 %{await} ./a.out > truth 2> said && not grep releases said && %{judge} work.pb && rm work.pb
// EXPECT: stat("calls", "work") == 2
// RUN: for step in -1 1; do STEP=$step %{await} ./a.out 2> said && FileCheck %s --match-full-lines < said && \
// RUN:   test $(wc -l < said) = 1 && test ! -e work.pb || exit; done
// CHECK: nexus: the collector and the runtime are of different releases; nothing is recorded
//
// As a probe, it hands the collector memory of another size that is noise after those fields.
// RUN: for shape in "-1 4096" "-1 4194304" "1 4194304" "0 4096"; do ./a.out probe $shape 2> said && \
// RUN:   FileCheck %s --match-full-lines < said || exit; done
#include <sys/mman.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>

#include "truth.h"
#include "wire/header.h"

using namespace nexus::wire;

// Every release looks for these in the places where the first one had them.
static_assert(offsetof(Header, magic) == 0 && offsetof(Header, version) == 8 &&
              offsetof(Header, refused) == 12 && offsetof(Header, collector_pid) == 16 &&
              offsetof(Header, start_error) == 20);
static_assert(kMagic == 0x3165'7269'7773'786e && kRefused == 0x6e6f'7065 && kMemoryDescriptor == 3);
constexpr size_t kCommonBytes = 24;

uint32_t version_after(const char* step) {
  return kVersion + static_cast<uint32_t>(strtol(step, nullptr, 10));
}

void play_collector(char** argv) {
  const uint32_t version = version_after(getenv("STEP"));
  REQUIRE(pwrite(kMemoryDescriptor, &version, sizeof version, offsetof(Header, version)) > 0);
  REQUIRE(execv(getenv("COLLECTOR"), argv) == 0);
}

void play_probe(uint32_t version, size_t size) {
  constexpr char kNoise = 0x5a;
  const int file = memfd_create("nexus", 0);
  REQUIRE(ftruncate(file, static_cast<off_t>(size)) == 0 &&
          dup2(file, kMemoryDescriptor) == kMemoryDescriptor);
  auto* memory = static_cast<char*>(mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
  const std::span rest(memory + kCommonBytes, memory + size);
  std::ranges::fill(rest, kNoise);
  auto& header = *reinterpret_cast<Header*>(memory);
  header.magic = kMagic;
  header.version = version;
  if (fork() == 0) REQUIRE(execl(getenv("COLLECTOR"), "nexus", "collect", nullptr) == 0);
  int status = 0;
  REQUIRE(wait(&status) > 0 && WIFEXITED(status) && WEXITSTATUS(status) == 2);
  REQUIRE(header.refused.load() == kRefused && std::ranges::count(rest, kNoise) == std::ssize(rest));
}

[[nexus::profile]] void work() { burn(10); }

int main(int argc, char** argv) {
  if (argc > 1 && std::string_view(argv[1]) == "collect") play_collector(argv);
  if (argc > 3) {
    play_probe(version_after(argv[2]), strtoul(argv[3], nullptr, 10));
    return 0;
  }
  // A probe that missed the refusal would wait five seconds for an answer.
  const double start = wall_ms();
  work();
  work();
  REQUIRE(wall_ms() - start < 4000);
}
