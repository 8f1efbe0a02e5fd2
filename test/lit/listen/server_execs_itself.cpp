// A server keeps its address across an exec, while an old child lives on. A client that half-closes gets its reply.
// RUN: %{cxx} -O2 %s %{link} && %{client}/server_execs_itself.py
#include <nexus/nexus.h>

#include <iostream>
#include <string>

#include "truth.h"

[[nexus::profile]] OWN_FRAME void after_exec() { burn(20); }

int main(int argc, char** argv) {
  std::cout << getpid() << '\n' << std::flush;
  for (std::string command; std::getline(std::cin, command);) {
    if (argc > 1) {
      after_exec();
      std::cout << "0\n" << std::flush;
      continue;
    }
    const pid_t parent = getpid();
    if (fork() != 0) return usleep(100'000), execl(argv[0], argv[0], "again", nullptr);
    while (getppid() == parent) usleep(10'000);
    return 0;
  }
}
