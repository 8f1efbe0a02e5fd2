// Generated code is named from the perf map, as it grows.
// REQUIRES: x86_64
// RUN: %{cxx} -O2 %s %{link} && ./a.out && %{judge} work.pb
// EXPECT: ms("first <jit> one < run < work < main") > 70 and ms("second < run < work < main") > 70
// Code that takes the place of other code has its own name.
// EXPECT: ms("third < run < work") > 70 and ms("second") < 150
#include <nexus/nexus.h>
#include <sys/mman.h>

#include <cstring>
#include <string>

#include "truth.h"

// push rbp; mov rbp, rsp; 1: dec rdi; jnz 1b; pop rbp; ret
constexpr unsigned char kLoop[] = {0x55, 0x48, 0x89, 0xe5, 0x48, 0xff, 0xcf, 0x75, 0xfb, 0x5d, 0xc3};

OWN_FRAME void run(void* code) {
  memcpy(code, kLoop, sizeof kLoop);
  for (const double end = thread_ms() + 100; thread_ms() < end;)
    reinterpret_cast<void (*)(long)>(code)(1'000'000);
}

[[nexus::profile]] OWN_FRAME void work(FILE* map) {
  void* code = nullptr;
  const auto name_it = [&](const char* name) {
    fprintf(map, "%zx %zx %s\n", reinterpret_cast<size_t>(code), sizeof kLoop, name);
    fflush(map);
  };
  for (const char* name : {"first <jit> one", "second"}) {
    code = mmap(nullptr, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    run(code);
    // The samples are written once before their code has a name.
    nexus::flush();
    name_it(name);
  }
  nexus::flush();
  name_it("third");
  run(code);
}

int main(int argc, char** /*argv*/) {
  const std::string path = "/tmp/perf-" + std::to_string(getpid()) + ".map";
  FILE* map = fopen(path.c_str(), "w");
  REQUIRE(map != nullptr && (argc == 1 || fchown(fileno(map), 65534, 65534) == 0));
  work(map);
  unlink(path.c_str());
}
