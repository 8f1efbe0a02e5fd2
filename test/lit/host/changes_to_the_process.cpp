// What a program may do to itself, before or after its first call.
// RUN: %{cxx} -O2 %s %{link}
// RUN: NEXUS_OPTIONS=clock=wall timeout 60 ./a.out setuid && %{judge} work.pb
// RUN: ./a.out address_space && %{judge} work.pb
// RUN: ./a.out one_descriptor && %{judge} work.pb
// RUN: ./a.out main_gone && %{judge} work.pb
// EXPECT: stat("calls") == 1 and ms("spins < work") > 85
// An exec is noticed under a subreaper too, or the next program would die of this signal.
// RUN: clang++ -O2 -w %{includes} %s -o plain && NEXUS_OPTIONS=signal=USR1 ./a.out reaper_execs
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <string_view>
#include <thread>

#include "truth.h"

OWN_FRAME void spins() { burn(100); }

void limit(int resource, rlim_t value) {
  rlimit limits{};
  getrlimit(resource, &limits);
  limits.rlim_cur = value;
  REQUIRE(setrlimit(resource, &limits) == 0);
}

[[nexus::profile]] OWN_FRAME void work(std::string_view how) {
  if (how == "setuid") REQUIRE(setuid(getuid()) == 0);
  if (how == "address_space") {
    limit(RLIMIT_AS, rlim_t{1} << 30);
    void* volatile block = malloc(size_t{500} << 20);
    REQUIRE(block != nullptr);
    free(block);
  }
  if (how == "reaper_execs") execl("./plain", "plain", "thread", nullptr);
  spins();
}

int main(int /*argc*/, char** argv) {
  const std::string_view how = argv[1];
  if (how == "setuid" || how == "thread") std::thread(spins).join();
  if (how == "one_descriptor") {
    closefrom(3);
    limit(RLIMIT_NOFILE, 20);
    while (dup(0) >= 0) {
    }
    close(19);
  }
  if (how == "reaper_execs") prctl(PR_SET_CHILD_SUBREAPER, 1);
  if (how == "pid_namespace") REQUIRE(unshare(CLONE_NEWPID) == 0);
  if (how == "main_gone") {
    std::thread([main = pthread_self()] { pthread_join(main, nullptr), usleep(50'000), work(""); }).detach();
    pthread_exit(nullptr);
  }
  work(how);
  if (how != "pid_namespace") return 0;
  const pid_t child = fork();
  if (child == 0) _exit(0);
  REQUIRE(child > 0 && wait(nullptr) == child);
}
