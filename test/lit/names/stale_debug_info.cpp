// Debug information of other code, as a tool that moves functions may leave behind, gives no names and no lines.
// RUN: %{cxx} -O2 -gdwarf-4 %s %{link} -o right && %{cxx} -O2 -gdwarf-4 -DOTHER %s %{link} -o other
// RUN: objcopy --strip-debug right a.out && for name in info abbrev line str ranges loc; do \
// RUN:   objcopy --dump-section .debug_$name=section other && objcopy --add-section .debug_$name=section a.out || exit; done
// RUN: ./a.out && %{judge} work.pb
// EXPECT: share("compute < work < main") > 0.9 and ms("bulk") == 0
// EXPECT: all(s.lines[s.stack.index("compute")].endswith(":0") for s in select("compute"))
#include "truth.h"

#ifdef OTHER
OWN_FRAME void bulk() { asm volatile(".skip 20000, 0"); }
#else
OWN_FRAME void first() { asm volatile(".skip 100, 0"); }
#endif

OWN_FRAME void compute() { burn(60); }

[[nexus::profile]] OWN_FRAME void work() { compute(); }

int main() { work(); }
