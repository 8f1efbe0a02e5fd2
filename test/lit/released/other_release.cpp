// A runtime and a collector that disagree on the shared memory say so once, and the program runs on.
// This program, as a collector, changes the version that the runtime wrote and then starts the real one.
// RUN: %{cxx} -O2 %s %{link} && cp a.out stand_in && export COLLECTOR=$(which nexus)
// RUN: for version in 1 3 4294967295; do VERSION=$version NEXUS_OPTIONS=collector=$PWD/stand_in %{await} ./a.out > out 2> said \
// RUN:   && grep -x done out && test $(wc -l < said) = 1 && grep 'of different releases; nothing is recorded' said \
// RUN:   && test ! -e work.pb || exit; done
#include <cstddef>

#include "truth.h"
#include "wire/header.h"

using nexus::wire::Header;

// Every release looks for these in the places where the first one had them.
static_assert(offsetof(Header, magic) == 0 && offsetof(Header, version) == 8 &&
              offsetof(Header, refused) == 12 && offsetof(Header, collector_pid) == 16 &&
              offsetof(Header, start_error) == 20);
static_assert(nexus::wire::kMagic == 0x3165'7269'7773'786e && nexus::wire::kRefused == 0x6e6f'7065);

[[nexus::profile]] void work() { burn(10); }

int main(int argc, char** argv) {
  if (argc > 1) {
    const auto version = static_cast<unsigned>(strtoul(getenv("VERSION"), nullptr, 10));
    REQUIRE(pwrite(nexus::wire::kMemoryDescriptor, &version, sizeof version, offsetof(Header, version)) > 0);
    return execv(getenv("COLLECTOR"), argv);
  }
  work();
  work();
  puts("done");
}
