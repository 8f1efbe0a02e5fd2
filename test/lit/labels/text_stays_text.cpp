// A value may hold any bytes, and stays text in every output. A long one is cut between two characters.
// RUN: %{cxx} -O2 %s %{link} && NEXUS_OPTIONS=trace_file=trace.json ./a.out
// RUN: NEXUS_OPTIONS=trace_file=trace.pftrace ./a.out && NEXUS_OPTIONS=trace_file=trace.txt ./a.out && ./a.out 2> stderr.txt
// RUN: nexus top --by text --slowest work.pb > top.txt && nexus top --json --by text work.pb > top.json
// RUN: nexus diff work.pb work.pb --by text > diff.md && nexus diff work.pb work.pb --by text --json > diff.json
// RUN: for format in html svg folded; do nexus convert work.pb -o work.$format || exit; done
// RUN: go tool pprof -tags work.pb > pprof.txt
// RUN: %{python} %S/Inputs/check_text.py
// RUN: for trace in trace.json trace.pftrace trace.txt; do %{check_trace} $trace || exit; done
// RUN: for trace in trace.* stderr.txt; do nexus top $trace | grep ' 2 .* work$' || exit; done
#include <nexus/nexus.h>

#include <string>

#include "truth.h"

[[nexus::profile("label=text"), nexus::trace("label=text")]] void work(const std::string& text) {
  nexus::label("<b>\"key\"\n", 1);
  burn(20);
}

int main() {
  using namespace std::string_literals;
  work("</script><img src=x> \"q\" 'r' `s` | a;b\n[1] exit work (1s)\0\xff\x1b[31m"s);
  work(std::string(127, 'x') + "é and more");
}
