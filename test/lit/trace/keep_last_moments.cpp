// With a duration for trace_keep the file has only that long before the latest flush, the end or a death.
// RUN: %{cxx} -O2 %s %{link} -o app
// RUN: for file in t.pftrace t.json t.log; do export NEXUS_OPTIONS="trace_file=$file trace_keep=500ms"; \
// RUN:   %{await} sh -c "./app $file dies; true" || exit; \
// RUN:   %{check_trace} 1-$file | FileCheck %s --check-prefix=FIRST --implicit-check-not=function= || exit; \
// RUN:   %{check_trace} 2-$file | FileCheck %s --check-prefix=FIRST --implicit-check-not=function= || exit; \
// RUN:   %{check_trace} $file | FileCheck %s --check-prefix=LAST --implicit-check-not=function= || exit; \
// RUN: done
// RUN: ./app t.log 2>&1 | grep 't.log: 2002 events of the last 500.000ms'
// RUN: %{check_trace} t.log | FileCheck %s --check-prefix=LAST --implicit-check-not=function=
// FIRST: calls=1000 {{.*}} function=middle
// FIRST: calls=1 throws=0 suspends=1 total_ns={{(499999|500000)[0-9][0-9][0-9]}} function=run
// LAST: calls=1000 {{.*}} function=late
// LAST: calls=1 {{.*}} function=run
//
// A stream cannot be started anew, so it gets each event once.
// RUN: NEXUS_OPTIONS="quiet trace_keep=500ms" ./app 2> stream.log && %{check_trace} stream.log | FileCheck %s --check-prefix=STREAM
// STREAM-NOT: early
// STREAM: calls=1000 {{.*}} function=late
// STREAM: calls=1000 {{.*}} function=middle
#include <nexus/nexus.h>

#include <csignal>
#include <filesystem>

#include "truth.h"

[[nexus::trace]] OWN_FRAME void early() { spin(1); }
[[nexus::trace]] OWN_FRAME void middle() { spin(1); }
[[nexus::trace("emit")]] OWN_FRAME void late() { spin(1); }

[[nexus::trace]] void run(const std::string& file, bool dies) {
  for (int i = 0; i < 1000; ++i) early();
  usleep(550'000);
  for (int i = 0; i < 1000; ++i) middle();
  for (const char* copy : {"1-", "2-"}) {
    REQUIRE(nexus::flush());
    if (dies) std::filesystem::copy_file(file, copy + file);
  }
  usleep(550'000);
  for (int i = 0; i < 1000; ++i) late();
  if (dies) raise(SIGKILL);
}

int main(int argc, char** argv) { run(argc > 1 ? argv[1] : "", argc > 2); }
