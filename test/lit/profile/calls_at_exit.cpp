// Whatever runs while the program exits is recorded and is in the lines at exit, however the program was put together.
// RUN: clang++ -std=c++20 %{includes} -O2 -DLIBRARY -shared -fPIC %s -o liblate.so
// DEFINE: %{late} = -L. -llate -Wl,-rpath,$PWD
// DEFINE: %{run} = env NEXUS_OPTIONS=trace_file=t.pftrace
// DEFINE: %{check} = > truth 2> said && %{judge} work.pb && FileCheck %s < said
// RUN: %{cxx} -O2 %s %{link} %{late} && %{run} ./a.out %{check}
// RUN: %{run} ./a.out quickly %{check}
// RUN: %{cxx} -O2 %s %{late} %{link} && %{run} ./a.out %{check}
// RUN: %{cxx} -O2 %s %{build}/lib/libnexus_rt.a %{late} && %{run} ./a.out %{check}
// RUN: clang++ -std=c++20 %{includes} -O2 -DLIBRARY -c %s -o late.o
// RUN: %{cxx} -O2 -static %s late.o %{build}/lib/libnexus_rt.a && %{run} ./a.out %{check}
// RUN: %{cxx} -O2 -shared -fPIC %s %{link} %{late} -o plugin.so
// RUN: clang++ -DLOADER %s -Wl,--no-as-needed %{late} && %{run} ./a.out %{check}
// EXPECT: stat("calls") == 6 and near(ms("work"), work_ms, 0.15)
// CHECK-DAG: work.pb: {{.*}}6 calls
// CHECK-DAG: t.pftrace: 12 events
#include <cstdlib>

using Work = void();

#ifdef LIBRARY

Work* late_work;

namespace {

const struct Cache {
  ~Cache() { late_work(); }
} cache;

[[gnu::destructor]] void fini() { late_work(); }

}  // namespace

#elif defined(LOADER)

#include <dlfcn.h>

int main(int argc, char** argv) {
  return reinterpret_cast<int (*)(int, char**)>(dlsym(dlopen("./plugin.so", RTLD_NOW), "main"))(argc, argv);
}

#else

#include <atomic>
#include <thread>

#include "truth.h"

extern Work* late_work;

[[nexus::profile("work.pb", "threads=caller"), nexus::trace]] OWN_FRAME void work() {
  static double total_ms = 0;
  tell("work_ms", total_ms += burn(40));
}

struct Farewell {
  ~Farewell() { work(); }
};

int main(int argc, char** /*argv*/) {
  late_work = work;
  work();
  if (argc > 1) {
    for (int i = 0; i < 5; ++i) at_quick_exit(work);
    quick_exit(0);
  }
  thread_local const Farewell farewell;
  atexit(work);
  // This thread never ends, and is at work while the others exit.
  atexit([] {
    static std::atomic<bool> is_done;
    std::thread([] {
      work();
      is_done = true;
      for (;;) pause();
    }).detach();
    while (!is_done) usleep(1000);
  });
}

#endif
