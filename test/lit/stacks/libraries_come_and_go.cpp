// Libraries take turns at one address, one is replaced under its name, and so is the program itself.
// RUN: %{cc} -g -shared -fPIC -DNAME=alpha %S/Inputs/library.c -o one.so
// RUN: %{cc} -g -shared -fPIC -DNAME=omega %S/Inputs/library.c -o two.so
// RUN: %{cc} -g -shared -fPIC -DNAME=sigma %S/Inputs/library.c -o three.so
// RUN: %{cxx} -O2 -g %s %{link} && cp /bin/true other && ./a.out > truth && %{judge} work.pb
// EXPECT: same_address == 1
// EXPECT: ms("alpha < run < use < first") > 100 and ms("alpha", "second") + ms("alpha", "third") == 0
// EXPECT: ms("omega < run < use < second") > 100 and ms("omega", "first") + ms("omega", "third") == 0
// EXPECT: ms("sigma < run < use < third") > 50 and ms("sigma", "first") + ms("sigma", "second") == 0
// EXPECT: share("work < main") > 0.9
#include <dlfcn.h>

#include "truth.h"

OWN_FRAME void* use(const char* path, double ms) {
  void* library = dlopen(path, RTLD_NOW);
  REQUIRE(library != nullptr);
  void* run = dlsym(library, "run");
  for (const double end = thread_ms() + ms; thread_ms() < end;)
    reinterpret_cast<void (*)(long)>(run)(100'000);
  dlclose(library);
  return run;
}

OWN_FRAME void* first(double ms) { return use("./one.so", ms); }
OWN_FRAME void* second(double ms) { return use("./two.so", ms); }
OWN_FRAME void third() { use("./one.so", 100); }

[[nexus::profile]] void work() {
  REQUIRE(rename("other", "a.out") == 0);
  first(80);
  tell("same_address", first(1) == second(80) ? 1 : 0);
  for (int i = 0; i < 60; ++i) {
    first(1.5);
    second(1.5);
  }
  REQUIRE(rename("three.so", "one.so") == 0);
  third();
}

int main() { work(); }
