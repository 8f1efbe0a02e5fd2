// The watcher stays from one thread to the next, but never keeps the process alive.
// RUN: %{cxx} -O2 %s %{link} && ./a.out | FileCheck %s
// CHECK: watchers: 1
#include <pthread.h>

#include <filesystem>
#include <fstream>
#include <set>
#include <string>
#include <thread>

#include "truth.h"

std::set<std::string> watchers;

[[nexus::profile("out.pb", "clock=wall")]] void serve() {
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string name;
    std::ifstream(task.path() / "comm") >> name;
    if (name == "nexus-watcher") watchers.insert(task.path());
  }
}

int main() {
  alarm(60);
  for (int i = 0; i < 10; ++i) std::thread(serve).join();
  printf("watchers: %zu\n", watchers.size());
  pthread_exit(nullptr);
}
