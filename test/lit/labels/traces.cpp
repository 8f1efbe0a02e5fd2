// A traced call's labels are its slice's arguments. They are read only while it is traced.
// RUN: %{cxx} -O2 -fplugin-arg-nexus-debug=verify %s %{link} -o with-clang && nexus-rewrite --compile g++ -O2 %{includes} %s %{link} -o with-gcc
// RUN: for program in with-clang with-gcc; do ./$program 2>&1 | FileCheck %s && \
// RUN:   NEXUS_OPTIONS=trace_file=trace.txt ./$program && FileCheck %s < trace.txt || exit; done
// CHECK:      enter Request::path{{$}}
// CHECK-NEXT: exit Request::path
// CHECK-NEXT: enter handle request.path()="/a" id=-1 size=0{{$}}
// CHECK-NEXT: enter plain{{$}}
// CHECK:      enter handle request.path()="/a" id=9998 size=9999{{$}}

// RUN: NEXUS_OPTIONS=trace_file=trace.txt ./with-clang 2>&1 | grep -x reads=10000
// RUN: NEXUS_OPTIONS=trace=none ./with-clang 2>&1 | grep -x reads=0
// RUN: NEXUS_OPTIONS=trace_file=trace.json ./with-clang && %{check_trace} trace.json
// RUN: grep -F '"args":{"request.path()":"/a","id":9998,"size":9999}' trace.json
// RUN: NEXUS_OPTIONS=trace_file=trace.pftrace ./with-clang && %{check_trace} trace.pftrace
// RUN: nexus top trace.pftrace | grep '10,000 .* handle$'
#include <cstdio>

int reads = 0;
struct Request {
  // A label that calls its own function must not recur.
  [[nexus::trace("label=path()")]] const char* path() const { return ++reads, "/a"; }
};

[[nexus::trace]] void plain() {}
[[nexus::trace("timestamp", "label=request.path()", "label=id", "size=rows")]] void handle(
    const Request& request, int id, int rows) {
  plain();
}

int main() {
  for (int i = 0; i < 10'000; ++i) handle({}, i - 1, i);
  fprintf(stderr, "reads=%d\n", reads);
}
