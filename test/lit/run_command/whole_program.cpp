// RUN: %{cxx} -O2 %s %{link}
// RUN: nexus run --whole -o whole.pb ./a.out > truth && %{judge} whole.pb && %{judge} hot.pb OWN
// EXPECT: stat("calls", "main") == 1 and near(ms("hot"), 200, 0.1) and near(ms("cold"), 200, 0.1)
// OWN: near(ms(), 200, 0.1) and ms("cold") == 0
// The program goes on without its main thread, or in a child that another thread has forked.
// RUN: for how in leaves forks; do nexus run --whole -o whole.pb ./a.out -- $how && %{judge} whole.pb LATER || exit; done
// LATER: near(ms("hot"), 200, 0.1) and near(ms("cold"), 200, 0.15)
#include <sys/wait.h>

#include <string_view>
#include <thread>

#include "truth.h"

[[nexus::profile]] void hot() { burn(200); }
OWN_FRAME void cold() { burn(200); }

int main(int argc, char** argv) {
  const std::string_view how = argc > 1 ? argv[1] : "";
  hot();
  if (how == "leaves") {
    std::thread([main = pthread_self()] { pthread_join(main, nullptr), cold(); }).detach();
    pthread_exit(nullptr);
  }
  std::thread([=] {
    if (how != "forks") return cold();
    if (fork() == 0) cold(), exit(0);
    wait(nullptr);
  }).join();
}
