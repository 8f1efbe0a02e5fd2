// The thread that execs takes the first thread's id, with a clock that is ahead of that one's or behind it.
// REQUIRES: perf
// RUN: g++ -std=c++20 -O2 %{includes} %s -pthread
// RUN: %{attached} -- ./a.out 0 500 && %{judge} attached.pb
// RUN: %{attached} -- ./a.out 500 0 && %{judge} attached.pb
// EXPECT: near(ms(), cpu, 0.03) and near(ms("after_exec"), after, 0.2)
#include <iostream>
#include <thread>

#include "truth.h"

void wait_for_line() {
  std::cout << "waiting\n" << std::flush;
  for (char byte = 0; byte != '\n';) REQUIRE(read(STDIN_FILENO, &byte, 1) == 1);
}

OWN_FRAME double after_exec() { return burn(500); }

int main(int argc, char** argv) {
  if (argc == 3) {
    wait_for_line();
    burn(strtod(argv[1], nullptr));
    std::thread([argv] {
      burn(strtod(argv[2], nullptr));
      execl(argv[0], argv[0], nullptr);
    }).join();
    return 1;
  }
  const double after = after_exec();
  wait_for_line();
  tell("after", after);
}
