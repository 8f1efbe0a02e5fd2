// Code that was compiled for another ABI runs unharmed and unrecorded, and one line says to rebuild it. The rest of the
// program is recorded. Each site ends where its page does, as one of version 1 may, and its strings lead nowhere.
// RUN: %{cxx} -O2 %s %{link}
// RUN: for abi in "1 1" "2 0" "3 4"; do for more in "" ,listen=unix:$PWD/socket; do rm -f work.pb trace.txt && \
// RUN:   NEXUS_OPTIONS=trace_file=trace.txt$more %{await} ./a.out $abi 2> said && FileCheck %s --implicit-check-not=rebuild < said && \
// RUN:   %{judge} work.pb && %{check_trace} trace.txt | grep 'total calls=2 open=0' || exit; done; done
// CHECK: nexus: some code was compiled for another release of Nexus, and is not recorded; rebuild it
// EXPECT: stat("calls", "work") == 2 and share("work < main") > 0.9
#include <nexus/abi.h>
#include <sys/mman.h>

#include <cerrno>
#include <cstdint>
#include <initializer_list>

#include "truth.h"

nexus_site* make_site(const char* version, const char* flags) {
  const auto page = static_cast<size_t>(getpagesize());
  auto* memory =
      static_cast<char*>(mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  const char* nowhere = memory + page;
  REQUIRE(mprotect(memory + page, page, PROT_NONE) == 0);
  nexus_site* site = reinterpret_cast<nexus_site*>(memory + page) - 1;
  const auto number = [](const char* text) { return static_cast<uint16_t>(strtoul(text, nullptr, 10)); };
  *site = {NEXUS_SITE_NEW,
           number(version),
           number(flags),
           nowhere,
           nowhere,
           nowhere,
           reinterpret_cast<const char* const*>(nowhere)};
  return site;
}

// Every event of version 1, whatever state the site has.
OWN_FRAME void old_code(nexus_site* profiled, nexus_site* traced) {
  nexus_call profile;
  nexus_call trace;
  void* const frame = __builtin_frame_address(0);
  errno = EDOM;
  nexus_profile_enter(profiled, &profile, frame);
  nexus_profile_suspend(profiled, &profile);
  nexus_profile_resume(profiled, &profile, frame);
  for (const auto leave : {nexus_trace_exit, nexus_trace_throw}) {
    nexus_trace_enter(traced, &trace, frame);
    nexus_trace_suspend(traced, &trace);
    nexus_trace_resume(traced, &trace, frame);
    leave(traced, &trace);
  }
  nexus_profile_exit(profiled, &profile);
  REQUIRE(errno == EDOM && profiled->state == NEXUS_SITE_DORMANT && traced->state == NEXUS_SITE_DORMANT);
}

[[nexus::profile, nexus::trace]] OWN_FRAME void work(nexus_site* profiled, nexus_site* traced) {
  old_code(profiled, traced);
  burn(20);
}

int main(int /*argc*/, char** argv) {
  nexus_site* const profiled = make_site(argv[1], argv[2]);
  nexus_site* const traced = make_site(argv[1], argv[2]);
  old_code(profiled, traced);
  work(profiled, traced);
  work(make_site(argv[1], argv[2]), make_site(argv[1], argv[2]));
}
