// A filter by a label of the program narrows the calls as well as the samples.
// RUN: %{cxx} -O2 %s %{link} && ./a.out
// RUN: nexus top --slowest --label path=/cheap all.pb | FileCheck %s --check-prefix=CHEAP --implicit-check-not=/dear
// CHEAP:         calls kept time
// CHEAP-NEXT:    3 {{.*}} handle
// CHEAP-EMPTY:
// CHEAP-COUNT-3: path=/cheap
// RUN: nexus top --label 'path=/*' --label user=7 all.pb | FileCheck %s --check-prefix=ALL
// ALL: {{^ *}}6 {{.*}} handle
// RUN: nexus top --slowest --label path=/cheap --label user=7 all.pb | FileCheck %s --check-prefix=CHEAP

// Ranks count the calls that are left, and a range lists only those.
// RUN: nexus top --label path=/cheap --during 1 all.pb | grep longest_cheap
// RUN: nexus top --label path=/cheap --label call=1 all.pb | grep longest_cheap
// RUN: nexus top --label path=/cheap --from 0s --slowest all.pb | FileCheck %s --check-prefix=RANGE --implicit-check-not=/dear
// RANGE-COUNT-3: path=/cheap
// RUN: not nexus top --label path=/cheap --during 4 all.pb 2>&1 | grep 'only 3 slow calls for that --label'

// The slowest of the calls that are left has the rank 1 in a file that is cut out.
// RUN: nexus convert --label path=/cheap all.pb -o cheap.pb && %{judge} cheap.pb
// EXPECT: ms("longest_cheap", call=1) == ms("longest_cheap") > 0

// No file knows how many calls have two values at once. Nexus's own labels leave the calls as they are.
// RUN: nexus top --label path=/cheap --label odd=1 all.pb | FileCheck %s --check-prefix=TWO --implicit-check-not=p99
// TWO: Total:
// RUN: nexus top --label scope=inside all.pb | FileCheck %s --check-prefix=ALL

// A limit applies to those calls alone.
// RUN: mv all.pb base.pb && ./a.out more
// RUN: nexus diff base.pb all.pb --fail-above calls=10%% --label path=/cheap
// RUN: not nexus diff base.pb all.pb --fail-above calls=10%% --label path=/dear > said
// RUN: grep 'handle.* 2 .* 3 ' said
// That holds for calls that met no sample. The calls of a build without the label do not pass for those with it.
// RUN: nexus convert --focus dear all.pb -o unsampled.pb
// RUN: nexus diff unsampled.pb unsampled.pb --fail-above calls=0 --label path=/cheap
// RUN: nexus convert --label odd=0 all.pb -o no_path.pb
// RUN: not nexus diff no_path.pb all.pb --fail-above p50=1000%% --label path=/dear 2>&1 | grep 'on both sides'
#include <nexus/nexus.h>

#include <initializer_list>

#include "truth.h"

OWN_FRAME void longest_cheap() { burn(60); }
OWN_FRAME void not_sampled() {}
OWN_FRAME void dear() { burn(100); }

[[nexus::profile("all.pb", "slower_than=1ns", "label=path", "label=user")]] void handle(const char* path,
                                                                                        int user,
                                                                                        void (*work)()) {
  nexus::label("odd", work == longest_cheap ? 1 : 0);
  work();
}

int main(int count, char** /*arguments*/) {
  for (auto* work : {not_sampled, longest_cheap, not_sampled}) handle("/cheap", 7, work);
  handle("/cheap (not)", 7, not_sampled);
  for (int i = 0; i <= count; ++i) handle("/dear", 7, dear);
}
