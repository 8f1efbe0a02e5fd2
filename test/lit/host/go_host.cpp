// Go stops a goroutine with one SIGURG, and waits forever if that is lost.
// RUN: %{cxx} -O2 -shared -fPIC %s %{link} -o libwork.so
// RUN: cp %S/Inputs/host.go . && go build -o host host.go
// RUN: for sampler in auto timer; do NEXUS_OPTIONS="hz=10000 threads=caller sampler=$sampler" \
// RUN:   timeout 100 ./host > truth && %{judge} work.pb || exit; done
// EXPECT: stat("calls") == 15 and near(ms(), cpu, 0.15)
#include "truth.h"

extern "C" [[nexus::profile]] double work() { return burn(50); }
