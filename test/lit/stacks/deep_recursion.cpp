// RUN: %{cxx} -O2 %s %{link}
// RUN: ./a.out 300 && %{judge} work.pb CUT && ./a.out 10000 && %{judge} work.pb CUT
// CUT: share("bottom", "descend < work < [truncated]") > 0.95 and max(len(s.stack) for s in samples) == 256 + 2
// RUN: NEXUS_OPTIONS=max_depth=4096 ./a.out 3000 && %{judge} work.pb WHOLE
// WHOLE: share("bottom", "descend < work < main") > 0.95 and ms("[truncated]") == 0
#include "truth.h"

OWN_FRAME void bottom() { burn(300); }
OWN_FRAME void descend(long depth) { depth == 0 ? bottom() : descend(depth - 1); }
[[nexus::profile]] OWN_FRAME void work(long depth) { descend(depth); }

int main(int /*argc*/, char** argv) { work(strtol(argv[1], nullptr, 10)); }
