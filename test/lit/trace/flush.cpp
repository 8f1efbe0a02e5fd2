// nexus::flush() leaves a valid file with every call that has ended, while the program runs on.
// RUN: %{cxx} -O2 %s %{link} -o app
// RUN: for file in t.log t.json t.pftrace; do \
// RUN:   NEXUS_OPTIONS=trace_file=new/folder/$file ./app new/folder/$file early-$file || exit; \
// RUN:   %{check_trace} early-$file | FileCheck %s --check-prefix=EARLY || exit; \
// RUN:   %{check_trace} new/folder/$file | FileCheck %s || exit; \
// RUN: done

// EARLY: total calls=2 open=0
// CHECK: total calls=3 open=0
#include <nexus/nexus.h>

#include <filesystem>

[[nexus::trace]] void point() {}

int main(int /*argc*/, char** argv) {
  point();
  point();
  if (!nexus::flush()) return 1;
  std::filesystem::copy_file(argv[1], argv[2]);
  point();
}
