// Where the linker has folded equal functions into one, the name says so. Mere aliases get no such mark.
// REQUIRES: lld
// RUN: %{cxx} -O2 -g -ffunction-sections -fuse-ld=lld -Wl,--icf=all %s %{link} && ./a.out && %{judge} work.pb
// RUN: strip --strip-debug a.out && ./a.out && %{judge} work.pb
// EXPECT: ms("never_called [same code as hot] < work") + ms("hot [same code as never_called] < work") > 20
// EXPECT: ms("idle_in_c [same code as busy_in_c] < work") + ms("busy_in_c [same code as idle_in_c] < work") > 20
// EXPECT: ms("Table::Table < work") > 20 and ms("compress < work") > 20
#include "truth.h"

OWN_FRAME void never_called() { burn(40); }
OWN_FRAME void hot() { burn(40); }

struct Table {
  Table();
};
OWN_FRAME Table::Table() { burn(41); }

extern "C" {
OWN_FRAME void idle_in_c() { burn(42); }
OWN_FRAME void busy_in_c() { burn(42); }
OWN_FRAME void compress() { burn(43); }
[[gnu::alias("compress")]] void compress_v2();
[[gnu::weak, gnu::alias("compress")]] void make_smaller();
}

[[nexus::profile]] OWN_FRAME void work() {
  hot();
  const Table table;
  busy_in_c();
  compress();
}

int main() { work(); }
